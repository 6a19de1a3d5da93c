#include "wasi/call.h"

#include <backstop/store.h>

#include <algorithm>
#include <climits>

#include "wasi/error.h"

namespace backstop::wasi {
namespace {

std::string checked_path(std::string_view path) {
  require(path.size() < PATH_MAX, ENAMETOOLONG);
  require(path.find('\0') == std::string_view::npos, EINVAL);
  return std::string(path);
}

}  // namespace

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

std::vector<iovec> Call::buffers(Pointer address, Size count) const {
  require(count <= Size{IOV_MAX}, EINVAL);
  std::vector<iovec> buffers(static_cast<size_t>(count));
  RecordReader reader(*this, address);
  size_t room = INT_MAX;
  for (iovec& buffer : buffers) {
    const auto start = reader.next<Pointer>();
    const std::span<char> view = bytes(start, reader.next<Size>());
    buffer = {view.data(), std::min(view.size(), room)};
    room -= buffer.iov_len;
  }
  return buffers;
}

std::string Call::path(Pointer address, Size size) const {
  const std::span<char> view = bytes(address, size);
  return checked_path({view.data(), view.size()});
}

std::string Call::path(Pointer c_string) const {
  return checked_path(this->c_string(c_string));
}

std::string_view Call::c_string(Pointer address) const {
  const uint64_t room = caller_.memory().bytes().size() - static_cast<uint64_t>(address);
  const std::span<char> rest = bytes(address, Size{room});
  const size_t length = std::string_view(rest.data(), rest.size()).find('\0');
  require(length != std::string_view::npos, EFAULT);
  return {rest.data(), length};
}

void Call::write(Pointer address, std::string_view data) const {
  std::ranges::copy(data, bytes(address, Size{data.size()}).begin());
}

int Call::interruption_descriptor() {
  return caller_.store().interrupt_descriptor();
}

}  // namespace backstop::wasi
