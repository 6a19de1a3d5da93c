// Machine code as bytes that another process of the same build can place.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "jit/code/machine_code.h"
#include "runtime/module/module.h"

namespace backstop::jit {

class CodeFormat {
 public:
  // `module` outlives this.
  explicit CodeFormat(const rt::Module& module);

  std::vector<uint8_t> encode(const MachineCode& code) const;
  // `bytes` must be what `encode` gave for this module: they are not checked.
  MachineCode decode(rt::Bytes bytes) const;

 private:
  const rt::Module& module_;
  // Types lie elsewhere in each process.
  std::unordered_map<uintptr_t, rt::TypeIndex> type_at_;
};

}  // namespace backstop::jit
