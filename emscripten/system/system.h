// The imports that are host functions: what they keep for one guest, and the groups of them, one to
// a file. They work on the descriptors and grants of a wasi::Process, so its confinement holds.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "emscripten/events/event_loop.h"
#include "emscripten/events/fibers.h"
#include "emscripten/events/main_loop.h"
#include "emscripten/events/promises.h"
#include "emscripten/program/program.h"
#include "emscripten/system/call_stacks.h"
#include "emscripten/system/file_system.h"
#include "emscripten/system/mappings.h"
#include "emscripten/system/terminal.h"
#include "emscripten/system/timers.h"
#include "posix/error.h"
#include "wasi/guest/binding.h"

namespace backstop::emscripten {

/// All threads share it. Its files, mappings and terminals are under the process's lock.
struct System {
  /// Gives the guest what its script would: variables, files and a working directory. Throws
  /// LinkError, naming the cause, for a package of files that cannot be used, and ResourceError
  /// for a directory.
  System(Store& store, std::shared_ptr<wasi::Process> guest, const Program& program);

  std::shared_ptr<wasi::Process> process;
  FileSystem files;
  const Release& release;
  bool is_named_by_script;
  bool aborts_without_memory;
  Cookies cookies;
  Mappings mappings;
  Terminals terminals;
  Timers timers;
  std::shared_ptr<Activity> activity;
};

/// What each thread has to itself.
struct GuestThread {
  GuestThread(Store& store, std::shared_ptr<System> shared, bool is_the_main_one);

  std::shared_ptr<System> system;
  bool is_main;
  std::shared_ptr<EventLoop> events;
  MainLoop main_loop;
  Promises promises;
  Fibers fibers;
  CallStacks call_stacks;
  /// The instance with the C library, if side modules may make calls too.
  std::optional<Instance> main_instance;
};

/// What a system call returns for a failure: a negated errno.
int32_t system_call_result(posix::CallError failure);

class SystemCall : public wasi::Call {
 public:
  using State = GuestThread;

  SystemCall(GuestThread& thread, Caller& caller, wasi::Width width)
      : Call(*thread.system->process, caller, width), thread_(thread) {}

  [[nodiscard]] GuestThread& thread() const { return thread_; }
  [[nodiscard]] EventLoop& events() const { return *thread_.events; }
  [[nodiscard]] const System& system() const { return *thread_.system; }
  [[nodiscard]] const Release& release() const { return system().release; }
  /// These three take the process's lock.
  [[nodiscard]] FileSystem& files() const {
    hold_lock();
    return thread_.system->files;
  }
  [[nodiscard]] Mappings& mappings() const {
    hold_lock();
    return thread_.system->mappings;
  }
  [[nodiscard]] Terminals& terminals() const {
    hold_lock();
    return thread_.system->terminals;
  }
  /// The instance whose exports a call may use, during a Pause if it has taken the lock.
  [[nodiscard]] Instance main_instance() const {
    return thread_.main_instance ? *thread_.main_instance : caller().instance();
  }

  [[nodiscard]] int32_t result_of(posix::CallError failure) const override {
    return system_call_result(failure);
  }

 private:
  GuestThread& thread_;
};

template <typename... Parameters>
wasi::NoResult do_nothing(SystemCall& /*call*/, Parameters... /*ignored*/) {
  return {};
}

template <bool Answer>
bool always(SystemCall& /*call*/) {
  return Answer;
}

std::span<const wasi::Binding> calendar_calls();
std::span<const wasi::Binding> call_stack_calls();
std::span<const wasi::Binding> descriptor_calls();
std::span<const wasi::Binding> event_calls();
std::span<const wasi::Binding> log_calls();
std::span<const wasi::Binding> mapping_calls();
std::span<const wasi::Binding> math_calls();
std::span<const wasi::Binding> network_calls();
std::span<const wasi::Binding> package_calls();
std::span<const wasi::Binding> path_calls();
std::span<const wasi::Binding> polling_calls();
std::span<const wasi::Binding> process_calls();
std::span<const wasi::Binding> timer_calls();
std::span<const wasi::Binding> wasmfs_calls();

/// Those that only a release with Release::has_early_mapping has.
std::span<const wasi::Binding> early_mapping_calls();

/// All that a release has.
std::span<const wasi::Binding> system_calls(const Release& release);

}  // namespace backstop::emscripten
