// All that the host keeps for one guest: its command line, grants and descriptors.
//
// The guest's threads share it. Whoever uses what can change holds its lock, as a Call does.
#pragma once

#include <backstop/engine.h>
#include <backstop/error.h>
#include <backstop/wasi.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posix/descriptor_table.h"
#include "posix/error.h"

namespace backstop::wasi {

// WASI is an encoding of that layer, and speaks its words throughout.
using namespace posix;

struct OpenGrant {
  DirectoryGrant grant;
  std::shared_ptr<Directory> root;
};

/// Empty if it has been removed.
std::string host_working_directory();

class Process {
 public:
  explicit Process(WasiOptions options);

  [[nodiscard]] const std::vector<std::string>& arguments() const { return arguments_; }
  [[nodiscard]] const std::vector<std::string>& environment() const { return environment_; }
  [[nodiscard]] const std::vector<OpenGrant>& grants() const { return grants_; }
  [[nodiscard]] const std::string& working_directory() const { return working_directory_; }
  [[nodiscard]] bool is_trusted() const { return is_trusted_; }
  [[nodiscard]] const ThreadLinker& thread_linker() const { return thread_linker_; }
  ProcessLock& lock() { return lock_; }
  DescriptorTable& descriptors() { return descriptors_; }

  /// Keeps the engine from trusting what the guest can write to. Call before the guest runs.
  void declare_grants_to(const Engine& engine) const;

  /// Throws ResourceError if a working directory was chosen, and no grant has it.
  void require_working_directory() const;
  [[nodiscard]] ResourceError unusable_working_directory(CallError failure) const;

  [[nodiscard]] std::optional<std::string_view> find_variable(std::string_view name) const;
  /// Sets an environment variable unless the embedder has.
  void set_default_variable(const std::string& name, const std::string& value);

  /// Writes a message of the host to one of the guest's descriptors, and ignores errors. It may
  /// throw Interrupted or PipeSignal.
  void write_text(Fd fd, std::string_view text, Waiter& waiter);

  void record_denial(std::string guest_path) { denied_path_ = std::move(guest_path); }
  [[nodiscard]] const std::optional<std::string>& denied_path() const { return denied_path_; }

 private:
  void preopen(std::shared_ptr<Directory> directory, const std::string& guest_path);
  void preopen_working_directory();

  std::string working_directory_;
  std::optional<CallError> working_directory_failure_;
  bool is_trusted_;
  std::vector<std::string> arguments_;
  std::vector<std::string> environment_;
  std::vector<OpenGrant> grants_;
  ThreadLinker thread_linker_;
  ProcessLock lock_;
  DescriptorTable descriptors_;
  std::optional<std::string> denied_path_;
};

}  // namespace backstop::wasi
