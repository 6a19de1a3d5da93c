#include "jit/arm64/registers.h"
#include "jit/backend/processor.h"

namespace backstop::jit::backend {

namespace reg = arm64::reg;

uintptr_t FaultedThread::position() const {
  return registers_.pc;
}

void FaultedThread::jump(uintptr_t address) {
  registers_.pc = address;
}

const rt::Instance& FaultedThread::instance() const {
  return *reinterpret_cast<const rt::Instance*>(registers_.regs[raw(reg::instance)]);
}

void FaultedThread::call_trap(const uint8_t* stub, uint64_t subject) {
  registers_.regs[raw(reg::scratch)] = subject;
  registers_.regs[raw(reg::kept_link)] = registers_.regs[raw(reg::link)];
  registers_.regs[raw(reg::link)] = position() + 1;
  jump(reinterpret_cast<uintptr_t>(stub));
}

}  // namespace backstop::jit::backend
