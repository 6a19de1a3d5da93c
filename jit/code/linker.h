// Places one module's machine code and joins its direct calls. Thread-safe.
//
// A call to a function that is not compiled yet goes to a forwarder. When the callee arrives, each
// such call is pointed at it with one atomic store, which a running thread sees whole or not at
// all.
//
// Where a branch does not span the code space, one that falls short goes over a *bridge* that lies
// just after its function: a forwarder, which then stays, or a veneer to a stub.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "jit/code/machine_code.h"
#include "runtime/store/instance.h"

namespace backstop::jit {

class Linker {
 public:
  explicit Linker(const rt::Module& module)
      : layout_(module), function_count_(module.functions.size()) {}
  ~Linker();
  Linker(const Linker&) = delete;
  Linker& operator=(const Linker&) = delete;

  // Returns the code from its checked entry on. With `defines`, direct calls to that function go
  // here from now on. Throws std::bad_alloc.
  std::span<const uint8_t> place(MachineCode code, std::optional<rt::FunctionIndex> defines);

 private:
  static constexpr uint32_t no_branch = UINT32_MAX;

  // A branch to a forwarder, until its callee is compiled. Those to one callee form a list, and so
  // do the entries that are free.
  struct Waiting {
    const uint8_t* branch;
    uint32_t next;
  };

  struct Callee {
    const uint8_t* direct_entry = nullptr;
    const uint8_t* forwarder = nullptr;  // The latest.
    uint32_t first_waiting = no_branch;
  };

  // The next `size` bytes will come from one chunk.
  void reserve(size_t size);
  // `size` bytes whose address is `skew` past a multiple of `alignment`.
  const uint8_t* allocate(size_t size, size_t alignment, size_t skew);
  const uint8_t* add_bridge(std::span<const uint8_t> bytes);
  const uint8_t* direct_target(rt::FunctionIndex function, const uint8_t* branch);
  const uint8_t* stub_target(uint64_t stub, const uint8_t* branch);
  void add_waiting(Callee& callee, const uint8_t* branch);
  void redirect_calls(rt::FunctionIndex function, const uint8_t* direct_entry);

  rt::InstanceLayout layout_;
  std::mutex mutex_;
  std::vector<std::span<const uint8_t>> chunks_;
  std::span<const uint8_t> unused_;
  uint32_t function_count_;
  rt::IndexVector<rt::FunctionIndex, Callee> callees_;  // Empty until the first code is placed.
  std::vector<Waiting> waiting_;
  uint32_t first_free_ = no_branch;
  std::map<const uint8_t*, const uint8_t*> veneers_;  // The latest to each stub.
};

}  // namespace backstop::jit
