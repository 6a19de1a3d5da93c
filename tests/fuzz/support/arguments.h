// Turns a fuzzer's bytes into the arguments of system calls. Most choices give something that a
// call could accept, such as a path of known names and then its length, so that sequences of calls
// get far; the rest give any bits.
#pragma once

#include <backstop/memory.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "wasi/guest/binding.h"

namespace backstop::fuzz {

// The input, read from the front. Past its end everything is zero.
class Choices {
 public:
  explicit Choices(std::span<const uint8_t> bytes) : rest_(bytes) {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }
  std::string_view bytes(size_t count);
  uint8_t byte();
  uint64_t bits();
  size_t below(size_t count) { return byte() % count; }

  template <typename Options>
  const auto& among(const Options& options) {
    return options[below(options.size())];
  }

 private:
  std::span<const uint8_t> rest_;
};

class Arguments {
 public:
  // What pointers lead to is put in the first page of `memory`.
  Arguments(Choices& choices, const Memory& memory, wasi::Width width)
      : choices_(choices), memory_(memory), width_(width) {}

  // With `takes_lengths`, a pointer to a text or to buffers is mostly followed by their size.
  uint64_t next(wasi::Passing passing, bool takes_lengths);

 private:
  uint64_t number();
  uint64_t word();
  std::string path();
  std::string buffers(size_t count);
  std::string record();
  static void append(std::string& bytes, uint64_t value, size_t size);
  uint64_t put(const std::string& bytes, uint64_t length);

  Choices& choices_;
  Memory memory_;
  wasi::Width width_;
  uint64_t next_free_ = 1024;
  std::optional<uint64_t> length_;
};

}  // namespace backstop::fuzz
