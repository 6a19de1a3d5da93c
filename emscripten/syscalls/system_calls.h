// The imports through which Emscripten's libc reaches files, mappings and calendar time. They work
// on the descriptors and grants of a Wasi, so its confinement holds for them too.
#pragma once

#include <backstop/wasi.h>

#include <memory>
#include <string>
#include <string_view>

namespace backstop::emscripten {

struct System;

/// A shared handle. The functions that it defines keep its state alive, and the guest's private
/// /tmp is removed with the last of them.
class SystemCalls {
 public:
  explicit SystemCalls(const Wasi& wasi);

  /// Adds a resolver for the `env` imports that are system calls. A `__syscall_*` that is not
  /// implemented answers ENOSYS.
  void add_to(Linker& linker) const;

  /// Whether add_to provides the `env` import called `name`.
  static bool provides(std::string_view name);

  /// Gives the guest what the JavaScript glue would: default environment variables, and no
  /// descriptors but the standard three.
  void enter_glue_form() const;

  /// Applies what the glue says about files: --preload-file packages and -sNODERAWFS. Throws
  /// InvalidModule, naming the cause, for a package that cannot be used.
  void read_script(std::string_view script_text, const std::string& script_path) const;

 private:
  std::shared_ptr<System> system_;
};

}  // namespace backstop::emscripten
