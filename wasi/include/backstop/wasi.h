// WASI preview 1 for untrusted guests.
//
// A guest sees only what WasiOptions names: by default it has no arguments, no environment and no
// files, its input is empty and its output is discarded.
#pragma once

#include <backstop/detail/handle.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace backstop {

class Instance;
class Linker;

namespace wasi {
class Process;
}

/// An open file descriptor of the host. It stays the host's, and must outlive the guest.
struct HostDescriptor {
  int number;
};

/// Receives what a guest writes, in order and in pieces of any size. An empty one discards. If the
/// guest has threads, any of them may call it, one at a time, and it must use neither the guest nor
/// its `Wasi`.
using OutputCallback = std::function<void(std::string_view)>;

/// What a guest reads: a fixed text, or a descriptor of the host.
using InputStream = std::variant<std::string, HostDescriptor>;

/// Where a guest writes: to a callback, or to a descriptor of the host.
using OutputStream = std::variant<OutputCallback, HostDescriptor>;

/// A stream that appends to `text`, which must outlive the guest.
OutputStream capture(std::string& text);

/// Runs on a thread that a guest has started, before the module is instantiated there.
using ThreadLinker = std::function<void(Linker& linker)>;

/// Gives a guest one host directory and everything beneath it.
struct DirectoryGrant {
  /// The directory, as the host names it.
  std::string host_path;
  /// The name under which the guest sees it. If empty, `host_path` as written.
  std::string guest_path = {};
  /// Refuses every change beneath it.
  bool read_only = false;
};

/// Everything of the host that a guest may see.
struct WasiOptions {
  /// The default of `max_descriptors`.
  static constexpr uint32_t default_max_descriptors = 1024;
  /// The status of `exit_on_broken_pipe`: what a shell gives for SIGPIPE.
  static constexpr int broken_pipe_status = 141;

  /// The command line, beginning with the program's name.
  std::vector<std::string> arguments = {};
  /// Entries of the form NAME=VALUE.
  std::vector<std::string> environment = {};
  /// The only files that the guest can reach.
  std::vector<DirectoryGrant> directories = {};
  /// Descriptors 0, 1 and 2.
  InputStream standard_input = {};
  OutputStream standard_output = {};
  OutputStream standard_error = {};
  /// How many descriptors the guest may have open at once.
  uint32_t max_descriptors = default_max_descriptors;
  /// Makes a write to a standard stream whose reader has gone end the guest with an `Exit`, as
  /// SIGPIPE ends a native program. Otherwise the write fails with EPIPE.
  bool exit_on_broken_pipe = false;
  /// Where the guest starts, as it names that directory. If empty, the first grant.
  std::string working_directory = {};
  /// Trusts the guest with what Node would give it: the host's environment and working directory,
  /// and all files if it was built to reach them there. Other options still add to that.
  bool allow_all = false;
  /// Each of a guest's threads has a store of its own, where the host's definitions are unknown.
  /// This defines them again. A function that it leaves out traps when that thread calls it.
  ThreadLinker link_thread = {};

  /// Connects all three streams to those of the host process.
  WasiOptions& inherit_streams();
};

/// One guest's descriptors and grants. Copies share them, as do the functions that it defines in
/// a linker; they are closed when the last of these is gone. One thread uses it at a time.
class Wasi {
 public:
  /// Throws `ResourceError`, naming the directory, if a grant cannot be opened.
  explicit Wasi(WasiOptions options);

  /// Provides `wasi_snapshot_preview1`, with pointers of the width that each module declares,
  /// and wasi-threads.
  /// For later instances, it takes the place of any that was added before.
  void add_to(Linker& linker) const;

  /// The last path that the guest was refused because no grant allows the access.
  [[nodiscard]] std::optional<std::string> denied_path() const;

 private:
  friend detail::Access;

  std::shared_ptr<wasi::Process> state_;
};

/// Makes a Wasi and adds it to `linker`.
Wasi add_wasi(Linker& linker, WasiOptions options = {});

/// Runs a command, that is a module which exports `_start`, and returns its exit status. Its
/// threads end with it, and a failure on any of them is thrown here.
int run_command(const Instance& command);

/// Calls `_initialize` if it is exported. A reactor needs this once, before any other call.
void initialize_reactor(const Instance& reactor);

}  // namespace backstop
