// The JIT as the rest of the engine sees it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "jit/code/linker.h"
#include "jit/code/target.h"
#include "jit/ir/work_budget.h"
#include "runtime/exec/profile.h"
#include "runtime/exec/tier.h"

namespace backstop::jit {

struct Options {
  rt::CodeOptions code;
  // Whether a call may skip the callee's FunctionInstance, by being inlined or linked directly.
  bool binds_calls = true;
  // Verifies the IR after each pass and checks the register allocation. Slow.
  bool check = false;
  std::function<void(std::string_view)> dump_ir = nullptr;
  std::function<void(std::string_view)> dump_assembly = nullptr;
};

// Why this process cannot run compiled code; empty if it can. Call before anything below.
std::string_view obstacle();

// The machine code of one module, shared by its instances and freed with this. Thread-safe.
class ModuleCode {
 public:
  // `module` outlives this.
  ModuleCode(const rt::Module& module, Options options);

  // With `loop`, makes an entry at that loop (runtime/exec/tier.h). Throws std::bad_alloc,
  // TooComplex or Cancelled, or std::logic_error if a check fails.
  MachineCode compile(rt::FunctionIndex function, std::optional<rt::CodeOffset> loop,
                      ShouldCancel should_cancel = {}, rt::Profiles profiles = {}) const;

  // Makes it run. Returns the code, which begins with the native entry. Throws std::bad_alloc.
  std::span<const uint8_t> place(MachineCode code, rt::FunctionIndex function, bool is_loop_entry);

 private:
  const rt::Module& module_;
  Options options_;
  target::FaultHandling faults_;
  Linker linker_;
};

}  // namespace backstop::jit
