#include "wasi/guest/call.h"

#include <backstop/store.h>

#include <algorithm>

#include "api/threads.h"
#include "posix/error.h"

namespace backstop::wasi {

std::span<char> Call::bytes(Pointer address, Size size) const {
  const auto view =
      caller_.memory().try_bytes(static_cast<uint64_t>(address), static_cast<uint64_t>(size));
  if (!view) {
    fail(EFAULT);
  }
  return {reinterpret_cast<char*>(view->data()), view->size()};
}

std::span<char> Call::array(Pointer address, Size count, size_t element_size) const {
  uint64_t size = 0;
  require(!__builtin_mul_overflow(static_cast<uint64_t>(count), element_size, &size), EFAULT);
  return bytes(address, Size{size});
}

std::string Call::c_string(Pointer address) const {
  constexpr Size longest{uint64_t{64} << 10U};
  const std::span<char> text = bytes(address, std::min(length_of(address), longest));
  return {text.data(), text.size()};
}

Size Call::length_of(Pointer text) const {
  const uint64_t room = caller_.memory().bytes().size() - static_cast<uint64_t>(text);
  const std::span<char> rest = bytes(text, Size{room});
  const size_t length = std::string_view(rest.data(), rest.size()).find('\0');
  require(length != std::string_view::npos, EFAULT);
  return Size{length};
}

void Call::write(Pointer address, std::string_view data) const {
  std::ranges::copy(data, bytes(address, Size{data.size()}).begin());
}

bool Call::is_interrupted() const {
  return caller_.store().interrupted();
}

void Call::nap_until(Deadline deadline) {
  internal::sleep_until(caller_.store(), deadline);
}

std::function<void()> Call::alarm() {
  return [waker = internal::waker_of(caller_.store())] { waker->wake(); };
}

int Call::interruption_descriptor() {
  return caller_.store().interrupt_descriptor();
}

}  // namespace backstop::wasi
