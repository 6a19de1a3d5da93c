// The fibers of <emscripten/fiber.h>: threads of control that hand over to one another.
//
// The script switches by unwinding and rewinding the module's frames with Asyncify. Here each fiber
// is a task with a native stack of its own, and the code that began it all, the *root*, stays on
// the thread's. A fiber that swaps goes back to the root, which enters the next one.
//
// A fiber is known by its C stack. Nothing says when one is finished with, so it is dropped when a
// new fiber takes over any of that memory.
#pragma once

#include <backstop/backstop.h>
#include <backstop/task.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "emscripten/events/activity.h"
#include "emscripten/program/c_stack.h"

namespace backstop::emscripten {

class Fibers {
 public:
  explicit Fibers(std::shared_ptr<Activity> activity) : activity_(std::move(activity)) {}

  // The addresses are those of two emscripten_fiber_t. Returns true when some fiber swaps back to
  // `from`, or false once an entry function has returned, which ends the program.
  bool swap(const Instance& instance, uint64_t from, uint64_t to, const Cookies& cookies);

  void clear() { fibers_.clear(); }

 private:
  struct Fiber {
    uint64_t stack_limit = 0;
    Hold charge = nullptr;
    std::optional<backstop::Task<>> task = std::nullopt;
    std::optional<Resumer<>> resume = std::nullopt;
  };

  bool run_from_root(const Instance& instance, uint64_t root_stack, const Cookies& cookies);
  Fiber& add(uint64_t stack_base, uint64_t stack_limit);

  std::shared_ptr<Activity> activity_;
  std::map<uint64_t, Fiber> fibers_;  // By the base, or upper end, of the C stack.
  Fiber* running_ = nullptr;
  uint64_t next_ = 0;
};

}  // namespace backstop::emscripten
