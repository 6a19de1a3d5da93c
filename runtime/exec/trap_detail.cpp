#include "runtime/exec/trap_detail.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "runtime/module/demangle.h"
#include "runtime/module/function_decoder.h"
#include "runtime/module/printable.h"
#include "runtime/store/instance.h"

namespace backstop::rt {
namespace {

std::optional<MemoryIndex> memory_accessed_by(const Instruction& instruction) {
  const bool has_one_memory = info(instruction.opcode).access_size != 0 ||
                              instruction.opcode == Opcode::memory_fill ||
                              (instruction.opcode == Opcode::memory_copy &&
                               instruction.first_index == instruction.second_index);
  if (has_one_memory) {
    return instruction.first<MemoryIndex>();
  }
  return instruction.opcode == Opcode::memory_init
             ? std::optional{instruction.second<MemoryIndex>()}
             : std::nullopt;
}

std::string describe_access(const Instance& instance, const Instruction& instruction,
                            uint64_t address) {
  const std::optional<MemoryIndex> memory = memory_accessed_by(instruction);
  if (!memory) {
    return {};
  }
  // Of an access that straddles the end, a fault tells only the first byte beyond.
  const uint64_t size = instance.memory(*memory).size;
  return fmt::format("address {:#x} is past the end of a memory of {} bytes ({:#x})",
                     std::max(address, size), size, size);
}

std::string describe_function(const FunctionInstance& function) {
  constexpr size_t longest_name = 1000;
  if (function.instance == nullptr) {
    return "a host function";
  }
  const std::string_view name = function.instance->module->function_name(function.index);
  return name.empty() ? fmt::format("function {}", raw(function.index))
                      : printable(demangle(name).substr(0, longest_name));
}

std::string describe_mismatch(const Module& module, const Instruction& call,
                              const FunctionInstance& callee) {
  if (info(call.opcode).immediates != Immediates::type_and_table) {
    return {};
  }
  return fmt::format("the call expects {}, but {} is {}",
                     to_string(*module.types[call.first<TypeIndex>()]), describe_function(callee),
                     to_string(callee.type()));
}

}  // namespace

std::string describe_subject(const Frame& frame, TrapKind kind, uint64_t subject) {
  const Module& module = *frame.instance->module;
  FunctionDecoder decoder{module, frame.function};
  const Instruction* const instruction = decoder.skip_to(frame.offset);
  if (instruction == nullptr) {
    return {};
  }
  switch (kind) {
    case TrapKind::memory_out_of_bounds:
      return describe_access(*frame.instance, *instruction, subject);
    case TrapKind::indirect_call_type_mismatch:
      return describe_mismatch(module, *instruction,
                               *pointer_from<const FunctionInstance>(Reference{subject}));
    default:
      return {};
  }
}

}  // namespace backstop::rt
