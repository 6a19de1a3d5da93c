#include <backstop/thrown_pointer.h>

#include "emscripten/program/guest.h"
#include "emscripten/report/thrown_object.h"

namespace backstop {

std::optional<CppException> cpp_exception_at(const Instance& instance, uint64_t address) {
  using namespace emscripten;
  if (module_of(instance).memories.empty()) {
    return std::nullopt;
  }
  const GuestMemory memory = memory_of(instance);
  const Result<uint64_t> type_info = attempt([&] {
    return memory.word(address - memory.words(thrown_header::size - thrown_header::type_info));
  });
  if (!type_info || type_info.value() == 0) {
    return std::nullopt;
  }
  std::optional<CppException> found = inspect(instance, {address, type_info.value()});
  return found && !found->type_name.empty() ? found : std::nullopt;
}

}  // namespace backstop
