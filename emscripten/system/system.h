// The imports that are host functions: what they keep for one guest, and the groups of them, one to
// a file. They work on the descriptors and grants of a wasi::Process, so its confinement holds.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "emscripten/program/program.h"
#include "emscripten/system/file_system.h"
#include "emscripten/system/mappings.h"
#include "emscripten/system/timers.h"
#include "posix/error.h"
#include "wasi/guest/binding.h"

namespace backstop::emscripten {

struct System {
  /// Gives the guest what its script would: variables, files and a working directory. Throws
  /// LinkError, naming the cause, for a package of files that cannot be used, and ResourceError
  /// for a directory.
  System(const Store& store, std::shared_ptr<wasi::Process> guest, const Program& program);

  std::shared_ptr<wasi::Process> process;
  FileSystem files;
  const Release& release;
  bool is_named_by_script;
  bool aborts_without_memory;
  Mappings mappings;
  Timers timers;
  /// The instance with the C library, if side modules may make calls too.
  std::optional<Instance> main_instance;
};

/// What a system call returns for a failure: a negated errno.
int32_t system_call_result(posix::CallError failure);

class SystemCall : public wasi::Call {
 public:
  using State = System;

  SystemCall(System& system, Caller& caller, wasi::Width width)
      : Call(*system.process, caller, width), system_(system) {}

  [[nodiscard]] System& system() const { return system_; }
  [[nodiscard]] FileSystem& files() const { return system_.files; }
  [[nodiscard]] const Release& release() const { return system_.release; }
  /// The instance whose exports a call may use.
  [[nodiscard]] Instance main_instance() const {
    return system_.main_instance ? *system_.main_instance : caller().instance();
  }

  [[nodiscard]] int32_t result_of(posix::CallError failure) const override {
    return system_call_result(failure);
  }

 private:
  System& system_;
};

std::span<const wasi::Binding> calendar_calls();
std::span<const wasi::Binding> descriptor_calls();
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
