// The compiled functions that the code cache has for one module and one set of options.
// Thread-safe.
//
// Entries at loops are not kept: a function that is compiled from its first call on needs none.
#pragma once

#include <memory>
#include <optional>

#include "jit/code/code_format.h"
#include "jit/compiler.h"
#include "tiering/cache/entry.h"

namespace backstop::tiering {

class CachedCode {
 public:
  // Null if there is no cache, if the module is not for it, or if listings are wanted.
  static std::unique_ptr<CachedCode> open(const std::shared_ptr<const Cache>& cache,
                                          const rt::Module& module, const jit::Options& options);

  CachedCode(const std::shared_ptr<const Cache>& cache, const rt::Module& module,
             const jit::Options& options);

  bool contains(rt::FunctionIndex function) const { return entry_.contains(raw(function)); }
  std::optional<jit::MachineCode> read(rt::FunctionIndex function) const;
  void add(rt::FunctionIndex function, const jit::MachineCode& code);

 private:
  jit::CodeFormat format_;
  CacheEntry entry_;
};

}  // namespace backstop::tiering
