#include "jit/code/target.h"

#include <linux/membarrier.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <new>

#include "jit/arm64/emitter.h"
#include "jit/code/code_space.h"
#include "jit/regalloc/checker.h"

namespace backstop::jit::arm64 {

bool has_lse() {
  static const bool answer = (getauxval(AT_HWCAP) & HWCAP_ATOMICS) != 0;
  return answer;
}

}  // namespace backstop::jit::arm64

namespace backstop::jit::target {

using namespace arm64;

namespace {

// The field of b and bl that counts instructions, with a sign.
constexpr unsigned branch_bits = 26;

// A core may have fetched instructions before they were written, and keeps them until it
// synchronises its context. A return from an interrupt does that, so this has the kernel interrupt
// each core that runs one of our threads: see the kernel's
// Documentation/features/sched/membarrier-sync-core/arch-support.txt.
bool synchronize_cores() {
  const auto command = [](int what) { return syscall(SYS_membarrier, what, 0, 0) == 0; };
  return command(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE) ||
         (command(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE) &&
          command(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE));
}

MachineCode encode(const Selection& selection, const regalloc::Allocation& allocation,
                   bool wants_listing) {
  for (const Span span : {Span::small, Span::medium, Span::large}) {
    try {
      return Emitter{selection, allocation, wants_listing, span}.run();
    } catch (const backend::OutOfReach&) {
      continue;
    }
  }
  throw TooComplex{};
}

// `write(assembler, label)` emits the code, and the field follows at that label.
template <typename Field, typename Write>
const backend::Pattern<Field>* make_pattern(Write write) {
  Assembly assembly{false};
  Assembler& assembler = assembly.assembler();
  const asmjit::Label field = assembler.newLabel();
  write(assembler, field);
  assembler.bind(field);
  assembler.embedUInt8(0, sizeof(Field));
  return new backend::Pattern<Field>{assembly.bytes(), assembly.offset_of(field)};
}

}  // namespace

std::string_view missing_features() {
  constexpr unsigned long needed = HWCAP_FP | HWCAP_ASIMD;
  if ((getauxval(AT_HWCAP) & needed) != needed) {
    return "the processor lacks NEON";
  }
  return synchronize_cores() ? ""
                             : "the system refuses membarrier, which new code needs (Linux 4.16)";
}

std::string_view variant() {
  return has_lse() ? "lse" : "v8.0";
}

MachineCode generate(const ir::Function& function, bool wants_listing, bool check) {
  const regalloc::RegisterFile& registers =
      function.keeps_frame_pointer ? register_file_without_frame_pointer : register_file;
  Selection selection = select_instructions(function);
  const regalloc::Allocation allocation = regalloc::allocate(selection.machine, registers);
  if (check) {
    regalloc::check(selection.machine, registers, allocation);
  }
  MachineCode code = encode(selection, allocation, wants_listing);
  // Each branch must reach a bridge that follows the code.
  if (code.bytes.size() + code.relocations.size() * longest_bridge >= branch_reach()) {
    throw TooComplex{};
  }
  return code;
}

std::vector<uint8_t> forwarder(uint32_t function_offset) {
  static const auto* const pattern =
      make_pattern<uint32_t>([](Assembler& assembler, const asmjit::Label& offset) {
        assembler.ldr(helper.w(), a64::ptr(offset));
        assembler.ldr(scratch, a64::ptr(instance, helper));
        assembler.enter_callee(/*returns=*/false);
      });
  return pattern->with(function_offset);
}

std::vector<uint8_t> veneer(const uint8_t* destination) {
  static const auto* const pattern =
      make_pattern<uintptr_t>([](Assembler& assembler, const asmjit::Label& address) {
        assembler.ldr(helper, a64::ptr(address));
        assembler.br(helper);
      });
  return pattern->with(reinterpret_cast<uintptr_t>(destination));
}

size_t branch_reach() {
  return (size_t{1} << (branch_bits - 1)) * instruction_size;
}

// The field is the whole instruction. b and bl are among the few that may be replaced while another
// core runs them, as Linux's aarch64_insn_hotpatch_safe quotes from the Arm architecture manual.
void set_branch(const uint8_t* field, const uint8_t* destination) {
  constexpr uint32_t distance_mask = (uint32_t{1} << branch_bits) - 1;
  const auto distance = static_cast<uint32_t>((destination - field) / int64_t{instruction_size});
  const std::atomic_ref instruction{
      *reinterpret_cast<uint32_t*>(CodeSpace::instance().writable(field))};
  const uint32_t opcode = instruction.load(std::memory_order_relaxed) & ~distance_mask;
  instruction.store(opcode | (distance & distance_mask), std::memory_order_relaxed);
}

void publish_code() {
  // It has worked once, so the kernel is short of memory.
  if (!synchronize_cores()) {
    throw std::bad_alloc{};
  }
}

}  // namespace backstop::jit::target
