// Lines and inlined functions from DWARF, which elfutils' libdw reads.
//
// That library and those that it needs would slow the start of every run, so it is loaded when
// DWARF is first opened. Where it is absent, there are no lines from DWARF.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/module/module.h"

namespace backstop::debug {

// For one thread at a time.
class Dwarf {
 public:
  static bool needs(std::string_view section);

  // It copies those of `sections` that it needs. Null if they hold no DWARF that can be read.
  static std::unique_ptr<Dwarf> open(std::span<const rt::CustomSection> sections);

  virtual ~Dwarf() = default;

  // As SourceInfo::locate. An address counts from the contents of the code section.
  virtual std::vector<rt::SourceFrame> locate(uint64_t address) = 0;
};

}  // namespace backstop::debug
