// What the rest of the JIT needs from a back end, and all that it knows of a processor. It is
// defined in the processor's folder, or in jit/backend where it is the same for all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "jit/code/machine_code.h"
#include "runtime/store/context.h"

namespace backstop::jit::target {

// What this processor lacks; empty if nothing.
std::string_view missing_features();

// The optional instructions that code for this processor uses. Code is for one variant only.
std::string_view variant();

// Generates the shared stubs and takes over faults in compiled code. Call before anything below.
// Throws std::system_error.
void initialize();

// Whoever owns compiled code holds one. If there is none when the library is unloaded, faults go
// back to whatever handled them before.
class FaultHandling {
 public:
  FaultHandling();
  ~FaultHandling();
  FaultHandling(const FaultHandling&) = delete;
  FaultHandling& operator=(const FaultHandling&) = delete;
};

// Selects instructions, allocates registers and encodes. With `check`, proves the allocation.
MachineCode generate(const ir::Function& function, bool wants_listing, bool check);

// Code that calls whatever FunctionInstance lies at an offset in the current instance. Direct calls
// go through it until their callee is compiled.
std::vector<uint8_t> forwarder(uint32_t function_offset);

// Code that jumps to any address, for a branch that does not reach it.
std::vector<uint8_t> veneer(const uint8_t* destination);

// No forwarder or veneer is longer.
inline constexpr size_t longest_bridge = 32;

// A relocated branch reaches what lies fewer than this many bytes away.
size_t branch_reach();

// Points the branch of a relocation at `destination`. A running thread sees it whole or not at all.
void set_branch(const uint8_t* field, const uint8_t* destination);

// After this, any thread can run the code that was written and flushed (code_space.h) before.
// Throws std::bad_alloc.
void publish_code();

const uint8_t* stub_address(uint64_t stub);
std::span<const uint8_t> stub_code();

// The native entry of a function of this type that is not compiled.
const void* exit_entry(const rt::DefinedType& type);

// What runs the native entry of a function of this type.
rt::Invoker invoker(const rt::DefinedType& type);

}  // namespace backstop::jit::target
