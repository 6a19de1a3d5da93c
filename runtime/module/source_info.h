// What a module's debug information says of its source. debug/ implements it, and reads nothing
// until it is first asked. Thread-safe. Every text is the module's own, and so untrusted.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/module/indices.h"

namespace backstop::rt {

// Whatever is not known is empty or 0.
struct SourceFrame {
  std::string function;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
};

// As compilers write it, and printable.
std::string describe_line(std::string_view file, uint32_t line, uint32_t column);

class SourceInfo {
 public:
  virtual ~SourceInfo() = default;

  // Whether the module claims to have lines. It reads nothing, and depends on the binary alone.
  virtual bool has_lines() const = 0;

  // Innermost first: the functions that the toolchain inlined, and last the one that has the code.
  virtual std::vector<SourceFrame> locate(CodeOffset offset) const = 0;

  // For a function that the name section leaves out.
  virtual std::string_view function_name(FunctionIndex function) const = 0;
};

}  // namespace backstop::rt
