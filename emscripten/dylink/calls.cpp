#include "emscripten/dylink/calls.h"

#include <fmt/core.h>

#include <array>

#include "emscripten/program/guest.h"

namespace backstop::emscripten {
namespace {

using wasi::bind;
using wasi::Pointer;

constexpr uint32_t global_flag = 0x100;  // RTLD_GLOBAL

// The C library takes a format, and copies the result. Both texts go on the C stack meanwhile.
void set_error(const LoaderCall& call, const std::string& message) {
  const Instance main = call.main_instance();
  const auto allocate = find_function(main, {"_emscripten_stack_alloc", "stackAlloc"}, "pp");
  const auto restore = find_function(main, {"_emscripten_stack_restore", "stackRestore"}, "vp");
  const auto record = find_function(main, {"__dl_seterr"}, "vpp");
  if (!allocate || !restore || !record) {
    throw aborted(message);
  }
  constexpr size_t longest_message = 1024;
  std::string format;
  for (const char letter : message.substr(0, longest_message)) {
    format.append(letter == '%' ? 2 : 1, letter);
  }
  format += '\0';
  const GuestMemory memory = memory_of(main);
  const Value top = allocate->call({memory.to_value(0)}).front();
  const Value text = allocate->call({memory.to_value(format.size())}).front();
  call.write(Pointer{memory.from_value(text)}, format);
  record->call({text, memory.to_value(0)});
  restore->call({top});
}

// Returns the handle, or null.
Pointer open_library(LoaderCall& call, Pointer handle) {
  const Release& release = call.release();
  const bool is_wide = call.width() == wasi::Width::bits64;
  // In a 64-bit guest, the flags share a word with the field after them.
  const uint64_t name_offset =
      is_wide ? 2 * (release.library_name_offset - sizeof(uint32_t)) : release.library_name_offset;
  const std::string name{call.c_string(handle + name_offset)};
  const auto flags =
      call.load<uint32_t>(handle + uint64_t{release.library_flags_offset} * (is_wide ? 2 : 1));
  try {
    call.loader().open(handle, name, (flags & global_flag) != 0);
  } catch (const LinkError& error) {
    set_error(call, error.what());
    return Pointer::null;
  }
  call.loader().run_constructors();
  return handle;
}

// Later releases ask for the symbol's index too, which only threads need.
template <typename... Unused>
Pointer look_up(LoaderCall& call, Pointer handle, wasi::Text symbol, Unused... /*unused*/) {
  if (const std::optional<uint64_t> address = call.loader().find_address(handle, symbol)) {
    return Pointer{*address};
  }
  set_error(call, fmt::format("undefined symbol {}", printable(symbol)));
  return Pointer::null;
}

}  // namespace

std::span<const wasi::Binding> loader_calls() {
  static constexpr std::array calls = {
      bind<open_library>("_dlopen_js"),
      bind<look_up<Pointer>>("_dlsym_js"),
      bind<look_up<>>("_dlsym_js"),
  };
  return calls;
}

}  // namespace backstop::emscripten
