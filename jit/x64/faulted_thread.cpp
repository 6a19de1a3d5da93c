#include "jit/backend/processor.h"
#include "jit/x64/registers.h"

namespace backstop::jit::backend {

static_assert(raw(x64::reg::scratch) == 11 && raw(x64::reg::instance) == 14);

uintptr_t FaultedThread::position() const {
  return registers_.gregs[REG_RIP];
}

void FaultedThread::jump(uintptr_t address) {
  registers_.gregs[REG_RIP] = static_cast<greg_t>(address);
}

const rt::Instance& FaultedThread::instance() const {
  return *reinterpret_cast<const rt::Instance*>(registers_.gregs[REG_R14]);
}

void FaultedThread::call_trap(const uint8_t* stub, uint64_t subject) {
  registers_.gregs[REG_R11] = static_cast<greg_t>(subject);
  registers_.gregs[REG_RSP] -= sizeof(uintptr_t);
  *reinterpret_cast<uintptr_t*>(registers_.gregs[REG_RSP]) = position() + 1;
  jump(reinterpret_cast<uintptr_t>(stub));
}

}  // namespace backstop::jit::backend
