// What the system calls keep for one guest, and the groups of them, one to a file.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <utility>

#include "emscripten/syscalls/file_system.h"
#include "wasi/binding.h"
#include "wasi/error.h"

namespace backstop::emscripten {

struct System {
  explicit System(std::shared_ptr<wasi::Process> guest)
      : process(std::move(guest)), files(process->grants()) {}

  std::shared_ptr<wasi::Process> process;
  FileSystem files;
  /// The file behind each shared, writable mapping. The guest may have closed its descriptor.
  std::map<wasi::Pointer, std::shared_ptr<wasi::File>> mapped_files;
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

}  // namespace backstop::emscripten
