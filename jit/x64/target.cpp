#include "jit/code/target.h"

#include <atomic>
#include <cstddef>

#include "jit/code/code_space.h"
#include "jit/regalloc/checker.h"
#include "jit/x64/emitter.h"

namespace backstop::jit::target {

using namespace x64;

std::string_view missing_features() {
  const asmjit::CpuFeatures::X86& features = asmjit::CpuInfo::host().features().x86();
  const bool is_v3 = features.hasAVX2() && features.hasFMA() && features.hasBMI() &&
                     features.hasBMI2() && features.hasLZCNT() && features.hasPOPCNT();
  return is_v3 ? "" : "the processor is older than x86-64-v3 (AVX2, FMA, BMI2 and LZCNT)";
}

std::string_view variant() {
  return "v3";
}

MachineCode generate(const ir::Function& function, bool wants_listing, bool check) {
  Selection selection = select_instructions(function);
  const regalloc::RegisterFile& registers =
      function.keeps_frame_pointer ? register_file_without_rbp : register_file;
  const regalloc::Allocation allocation = regalloc::allocate(selection.machine, registers);
  if (check) {
    regalloc::check(selection.machine, registers, allocation);
  }
  return Emitter{selection, allocation, wants_listing}.run();
}

std::vector<uint8_t> forwarder(uint32_t function_offset) {
  // The offset is the last four bytes of its first instruction.
  static const auto* const pattern = [] {
    Assembly assembly{false};
    x86::Assembler& assembler = assembly.assembler();
    assembler.mov(scratch, word_at(instance, INT32_MAX));
    const size_t position = assembler.offset() - sizeof(uint32_t);
    assembler.jmp(word_at(scratch, offsetof(rt::FunctionInstance, native_entry)));
    return new backend::Pattern<uint32_t>{assembly.bytes(), position};
  }();
  return pattern->with(function_offset);
}

std::vector<uint8_t> veneer(const uint8_t* destination) {
  Assembly assembly{false};
  x86::Assembler& assembler = assembly.assembler();
  const asmjit::Label address = assembler.newLabel();
  assembler.jmp(x86::qword_ptr(address));
  assembler.bind(address);
  assembler.embedUInt64(reinterpret_cast<uintptr_t>(destination));
  return assembly.bytes();
}

size_t branch_reach() {
  return INT32_MAX - sizeof(int32_t);
}

// The field is a displacement. Volatile, so that it is one store even where it is not aligned.
void set_branch(const uint8_t* field, const uint8_t* destination) {
  struct [[gnu::packed]] Unaligned {
    int32_t value;
  };
  auto* displacement = reinterpret_cast<volatile Unaligned*>(CodeSpace::instance().writable(field));
  displacement->value = static_cast<int32_t>(destination - (field + sizeof(int32_t)));
}

// x86 keeps stores in order, so the code is complete before any call can reach it.
void publish_code() {
  std::atomic_signal_fence(std::memory_order_release);
}

}  // namespace backstop::jit::target
