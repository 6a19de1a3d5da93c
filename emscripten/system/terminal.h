// What a guest may do with a terminal of the host that it has as a standard stream.
//
// It may change how input is echoed and edited, as for a password or a full screen. That is undone
// when it ends. It cannot take away the keys that stop it, and no request reaches the host as it
// is.
#pragma once

#include <termios.h>

#include <vector>

#include "posix/file.h"
#include "wasi/guest/call.h"

namespace backstop::emscripten {

class Terminals {
 public:
  Terminals() = default;
  Terminals(const Terminals&) = delete;
  Terminals& operator=(const Terminals&) = delete;
  ~Terminals() { restore(); }

  /// An ioctl, whose argument lies at `variadic`. Fails with ENOTTY or EINVAL.
  void control(const wasi::Call& call, const posix::File& file, uint32_t request,
               wasi::Pointer variadic);

  void restore();

 private:
  struct Original {
    dev_t device;
    posix::UniqueFd terminal;
    termios settings;
  };

  void change(const wasi::Call& call, const posix::File& file, wasi::Pointer address);

  std::vector<Original> originals_;
};

}  // namespace backstop::emscripten
