// The registers of registers.h as asmjit operands.
#pragma once

#include <asmjit/x86.h>

#include <cstddef>
#include <cstdint>

#include "jit/backend/assembly.h"
#include "jit/x64/registers.h"

namespace backstop::jit::x64 {

namespace x86 = asmjit::x86;

using Assembly = backend::Assembly<x86::Assembler>;
using backend::word_size;

constexpr x86::Gp gp(Register reg) {
  return x86::gpq(raw(reg));
}
constexpr auto xmm(Register reg) {
  return x86::xmm(raw(reg) - reg::per_class);
}

inline constexpr x86::Gp scratch = gp(reg::scratch);
inline constexpr x86::Gp instance = gp(reg::instance);
inline constexpr x86::Gp memory_base = gp(reg::memory_base);

inline x86::Mem word_at(const x86::Gp& base, size_t offset) {
  return x86::qword_ptr(base, static_cast<int32_t>(offset));
}

}  // namespace backstop::jit::x64
