// What the rest of the JIT needs from a processor's folder, and all that it knows of one.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "jit/code/machine_code.h"
#include "runtime/store/context.h"

namespace backstop::jit::target {

// What this processor lacks; empty if nothing.
std::string_view missing_features();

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

const uint8_t* stub_address(uint64_t stub);
std::span<const uint8_t> stub_code();

// The native entry of a function of this type that is not compiled.
const void* exit_entry(const rt::DefinedType& type);

// What runs the native entry of a function of this type.
rt::Invoker invoker(const rt::DefinedType& type);

}  // namespace backstop::jit::target
