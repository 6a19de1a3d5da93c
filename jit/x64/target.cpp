#include "jit/code/target.h"

#include <cstddef>
#include <cstring>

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
  // Assembled once; the offset is the last four bytes of its first instruction.
  struct Pattern {
    std::vector<uint8_t> bytes;
    size_t offset_position;
  };
  static const auto* const pattern = [] {
    Assembly assembly{false};
    x86::Assembler& assembler = assembly.assembler();
    assembler.mov(scratch, word_at(instance, INT32_MAX));
    const size_t position = assembler.offset() - sizeof(uint32_t);
    assembler.jmp(word_at(scratch, offsetof(rt::FunctionInstance, native_entry)));
    return new Pattern{assembly.bytes(), position};
  }();
  std::vector<uint8_t> bytes = pattern->bytes;
  std::memcpy(&bytes[pattern->offset_position], &function_offset, sizeof(function_offset));
  return bytes;
}

const uint8_t* stub_address(uint64_t stub) {
  return address_of(static_cast<Stub>(stub));
}

std::span<const uint8_t> stub_code() {
  return code_of_stubs();
}

const void* exit_entry(const rt::DefinedType& type) {
  const bool is_simple = !type.has_floats && type.param_slots <= few_integers;
  return address_of(is_simple ? Stub::exit_with_few_integers : Stub::exit);
}

}  // namespace backstop::jit::target
