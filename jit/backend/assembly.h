// An asmjit assembler with its buffer and its listing, which throws on error.
#pragma once

#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "jit/backend/asmjit.h"

namespace backstop::jit::backend {

inline constexpr uint8_t word_size = 8;

// An instruction cannot hold the distance to its label.
class OutOfReach : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

// Position-independent code in one buffer.
template <typename Assembler>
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

  Assembler& assembler() { return assembler_; }
  uint32_t offset_of(const asmjit::Label& label) const {
    return static_cast<uint32_t>(holder_.labelOffset(label));
  }
  // Until more is assembled.
  std::span<const uint8_t> buffer() const {
    const asmjit::CodeBuffer& buffer = holder_.textSection()->buffer();
    return {buffer.data(), buffer.size()};
  }
  std::vector<uint8_t> bytes() const { return {buffer().begin(), buffer().end()}; }
  bool has_listing() const { return holder_.logger() != nullptr; }
  std::string listing() const { return {logger_.data(), logger_.dataSize()}; }

 private:
  struct Thrower : asmjit::ErrorHandler {
    void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter*) override {
      if (error == asmjit::kErrorOutOfMemory) {
        throw std::bad_alloc{};
      }
      if (error == asmjit::kErrorInvalidDisplacement) {
        throw OutOfReach(message);
      }
      throw std::logic_error(message);
    }
  };

  Thrower errors_;
  asmjit::StringLogger logger_;
  asmjit::CodeHolder holder_;
  Assembler assembler_;
};

// Code that is assembled once, and copied with one field filled in.
template <typename Field>
struct Pattern {
  std::vector<uint8_t> bytes;
  size_t field_position;

  std::vector<uint8_t> with(Field field) const {
    std::vector<uint8_t> copy = bytes;
    std::memcpy(&copy[field_position], &field, sizeof(field));
    return copy;
  }
};

}  // namespace backstop::jit::backend
