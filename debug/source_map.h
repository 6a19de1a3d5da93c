// A source map (ECMA-426) for a module. The generated "file" has one line, whose columns are
// offsets in the binary.
//
// Its `mappings` are segments between commas. Each is one number, or four or five: the offset, then
// the index of a source, a line and a column there, all counted from 0 and each relative to the
// segment before. So "ECAA,GACE" says that offset 2 is at 1:1 of source 1, and offset 5 at 2:3.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/module/source_info.h"

namespace backstop::debug {

class SourceMap {
 public:
  // The names of sources are relative to `folder`. Throws a std::exception if it is malformed.
  SourceMap(std::string_view json, const std::filesystem::path& folder);

  // One frame, with no function, or none.
  std::vector<rt::SourceFrame> locate(rt::CodeOffset offset) const;

 private:
  // It holds from its offset to the next one's. With line 0 it marks code that has no source.
  struct Mapping {
    uint32_t offset;
    uint32_t source;
    uint32_t line;
    uint32_t column;
  };

  void read_mappings(std::string_view text);

  std::vector<std::string> sources_;
  std::filesystem::path root_;
  std::vector<Mapping> mappings_;
};

}  // namespace backstop::debug
