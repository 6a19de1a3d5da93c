// The registers of registers.h as asmjit operands, and an assembler that throws on error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "jit/x64/asmjit.h"
#include "jit/x64/registers.h"

namespace backstop::jit::x64 {

namespace x86 = asmjit::x86;

inline constexpr uint8_t word_size = 8;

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

// Position-independent code in one buffer.
class Assembly {
 public:
  explicit Assembly(bool wants_listing) {
    holder_.init(asmjit::Environment::host());
    holder_.setErrorHandler(&errors_);
    if (wants_listing) {
      logger_.addFlags(asmjit::FormatFlags::kMachineCode | asmjit::FormatFlags::kHexImms);
      holder_.setLogger(&logger_);
    }
    holder_.attach(&assembler_);
    assembler_.addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);
  }

  x86::Assembler& assembler() { return assembler_; }
  uint32_t offset_of(const asmjit::Label& label) const {
    return static_cast<uint32_t>(holder_.labelOffset(label));
  }
  std::vector<uint8_t> bytes() const {
    const asmjit::CodeBuffer& buffer = holder_.textSection()->buffer();
    return {buffer.data(), buffer.data() + buffer.size()};
  }
  std::string listing() const { return {logger_.data(), logger_.dataSize()}; }

 private:
  struct Thrower : asmjit::ErrorHandler {
    void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter*) override {
      if (error == asmjit::kErrorOutOfMemory) {
        throw std::bad_alloc{};
      }
      throw std::logic_error(message);
    }
  };

  Thrower errors_;
  asmjit::StringLogger logger_;
  asmjit::CodeHolder holder_;
  x86::Assembler assembler_;
};

}  // namespace backstop::jit::x64
