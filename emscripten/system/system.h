// The imports that are host functions: what they keep for one guest, and the groups of them, one to
// a file. They work on the descriptors and grants of a wasi::Process, so its confinement holds.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <utility>

#include "emscripten/program/program.h"
#include "emscripten/system/file_system.h"
#include "posix/error.h"
#include "wasi/guest/binding.h"

namespace backstop::emscripten {

struct System {
  /// Gives the guest what its script would: variables, files and a working directory. Throws
  /// LinkError, naming the cause, for a package of files that cannot be used.
  System(std::shared_ptr<wasi::Process> guest, const Program& program);

  std::shared_ptr<wasi::Process> process;
  FileSystem files;
  bool aborts_without_memory;
  /// The file behind each shared, writable mapping. The guest may have closed its descriptor.
  std::map<wasi::Pointer, std::shared_ptr<posix::File>> mapped_files;
  /// The guest's `struct stat` is that of early 3.1 releases, with a 32-bit time_t.
  bool has_early_stat = false;
};

class SystemCall : public wasi::Call {
 public:
  using State = System;
  /// A system call returns a negated errno.
  static constexpr int error_sign = -1;

  SystemCall(System& system, Caller& caller, wasi::Width width)
      : Call(*system.process, caller, width), system_(system) {}

  [[nodiscard]] System& system() const { return system_; }
  [[nodiscard]] FileSystem& files() const { return system_.files; }

 private:
  System& system_;
};

std::span<const wasi::Binding> calendar_calls();
std::span<const wasi::Binding> descriptor_calls();
std::span<const wasi::Binding> mapping_calls();
std::span<const wasi::Binding> package_calls();
std::span<const wasi::Binding> path_calls();
std::span<const wasi::Binding> polling_calls();
std::span<const wasi::Binding> process_calls();

/// All of the above.
std::span<const wasi::Binding> system_calls();

}  // namespace backstop::emscripten
