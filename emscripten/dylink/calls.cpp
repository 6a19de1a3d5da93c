#include "emscripten/dylink/calls.h"

#include <fmt/core.h>

#include <array>

#include "emscripten/program/c_stack.h"
#include "emscripten/program/callbacks.h"
#include "emscripten/program/guest.h"

namespace backstop::emscripten {
namespace {

using wasi::bind;
using wasi::Pointer;

constexpr uint32_t global_flag = 0x100;  // RTLD_GLOBAL

// The C library takes a format, and copies the result. Both texts go on the C stack meanwhile.
void set_error(const Instance& main, const std::string& message) {
  const auto record = find_function(main, {"__dl_seterr"}, "vpp");
  if (!record) {
    throw aborted(message);
  }
  constexpr size_t longest_message = 1024;
  std::string format;
  for (const char letter : message.substr(0, longest_message)) {
    format.append(letter == '%' ? 2 : 1, letter);
  }
  format += '\0';
  const GuestMemory memory = memory_of(main);
  const StackSpace text{main, format.size()};
  memory.write(text.address(), format);
  record->call({memory.to_value(text.address()), memory.to_value(0)});
}

// What the C library has put into a handle.
struct Request {
  Request(const LoaderCall& call, Pointer address) : handle(address) {
    const Release& release = call.release();
    const bool is_wide = call.width() == wasi::Width::bits64;
    // In a 64-bit guest, the flags share a word with the field after them.
    const uint64_t name_offset = is_wide ? 2 * (release.library_name_offset - sizeof(uint32_t))
                                         : release.library_name_offset;
    name = call.c_string(handle + name_offset);
    const auto flags =
        call.load<uint32_t>(handle + uint64_t{release.library_flags_offset} * (is_wide ? 2 : 1));
    is_global = (flags & global_flag) != 0;
  }

  Pointer handle;
  std::string name;
  bool is_global;
};

bool try_open(Loader& loader, const Instance& main, const Request& request) {
  try {
    loader.open(request.handle, request.name, request.is_global);
  } catch (const LinkError& error) {
    set_error(main, error.what());
    return false;
  }
  loader.run_constructors();
  return true;
}

// Returns the handle, or null.
Pointer open_now(LoaderCall& call, Pointer handle) {
  return try_open(call.loader(), call.main_instance(), {call, handle}) ? handle : Pointer::null;
}

// For emscripten_dlopen.
wasi::NoResult open_later(LoaderCall& call, Pointer handle, Pointer on_success, Pointer on_error,
                          Pointer data) {
  const Request request{call, handle};
  const auto open =
      [=, &loader = call.loader(),
       charge = call.events().activity().charge(request.name.size())](const Instance& main) {
        const Pointer callback = try_open(loader, main, request) ? on_success : on_error;
        call_back_with(main, 'v', rt::raw(callback), {rt::raw(handle), rt::raw(data)});
      };
  call.events().set_timer(call.events().new_timer(), {}, open);
  return {};
}

// An index other than -1 makes the C library bring the other threads into step.
Pointer find_symbol_for_threads(LoaderCall& call, Pointer handle, const wasi::Text& symbol,
                                Pointer index) {
  const std::optional<Loader::Found> found = call.loader().find_address(handle, symbol);
  if (!found) {
    set_error(call.main_instance(), fmt::format("undefined symbol {}", printable(symbol)));
    return Pointer::null;
  }
  if (found->is_new && index != Pointer::null) {
    call.store<int32_t>(index, 0);
  }
  return Pointer{found->address};
}

Pointer find_symbol_alone(LoaderCall& call, Pointer handle, const wasi::Text& symbol) {
  return find_symbol_for_threads(call, handle, symbol, Pointer::null);
}

// Any result but null is a success.
Pointer catch_up(LoaderCall& call, Pointer /*handle*/, int32_t /*index*/) {
  call.loader().catch_up();
  return Pointer{1};
}

}  // namespace

std::span<const wasi::Binding> loader_calls() {
  static constexpr std::array calls = {
      bind<open_now>("_dlopen_js"),
      bind<open_later>("_emscripten_dlopen_js"),
      bind<find_symbol_for_threads>("_dlsym_js"),
      bind<find_symbol_alone>("_dlsym_js"),
      bind<catch_up>("_dlsym_catchup_js"),
  };
  return calls;
}

}  // namespace backstop::emscripten
