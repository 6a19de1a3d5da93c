#include "emscripten/system/terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <algorithm>

#include "posix/error.h"

namespace backstop::emscripten {
namespace {

using posix::checked;
using wasi::Pointer;
using wasi::RecordWriter;

void write_terminal_settings(const wasi::Call& call, int terminal, Pointer address) {
  termios settings{};
  checked(::tcgetattr(terminal, &settings));
  RecordWriter record(call);
  for (const tcflag_t flags :
       {settings.c_iflag, settings.c_oflag, settings.c_cflag, settings.c_lflag}) {
    record.add<uint32_t>(flags);
  }
  record.add<uint8_t>(settings.c_line);
  for (const cc_t character : settings.c_cc) {
    record.add<uint8_t>(character);
  }
  record.write_to(address);
}

void write_terminal_size(const wasi::Call& call, int terminal, Pointer address) {
  winsize size{};
  checked(::ioctl(terminal, TIOCGWINSZ, &size));
  RecordWriter record(call);
  for (const uint16_t field : {size.ws_row, size.ws_col, size.ws_xpixel, size.ws_ypixel}) {
    record.add<uint16_t>(field);
  }
  record.write_to(address);
}

// The speed and the like stay as they are, and so does all that raises a signal.
termios with_guest_settings(const wasi::Call& call, Pointer address, termios settings) {
  wasi::RecordReader reader{call, address};
  settings.c_iflag = reader.next<uint32_t>();
  settings.c_oflag = reader.next<uint32_t>();
  reader.next<uint32_t>();
  settings.c_lflag = (reader.next<uint32_t>() & ~(ISIG | EXTPROC)) | (settings.c_lflag & ISIG);
  reader.next<uint8_t>();
  for (size_t index = 0; index < NCCS; ++index) {
    const auto character = reader.next<uint8_t>();
    if (index == VMIN || index == VTIME) {
      settings.c_cc[index] = character;
    }
  }
  // With a time between bytes, a read could block after poll has said that it would not.
  if (settings.c_cc[VTIME] != 0) {
    settings.c_cc[VMIN] = std::min<cc_t>(settings.c_cc[VMIN], 1);
  }
  return settings;
}

}  // namespace

void Terminals::change(const wasi::Call& call, const posix::File& file, Pointer address) {
  termios settings{};
  checked(::tcgetattr(file.descriptor(), &settings));
  const termios wanted = with_guest_settings(call, address, settings);
  const dev_t device = file.status().st_rdev;
  if (std::ranges::count(originals_, device, &Original::device) == 0) {
    posix::UniqueFd own{checked(::fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0))};
    originals_.push_back({device, std::move(own), settings});
  }
  // Waiting for the output to drain could not be interrupted.
  checked(::tcsetattr(file.descriptor(), TCSANOW, &wanted));
}

void Terminals::control(const wasi::Call& call, const posix::File& file, uint32_t request,
                        Pointer variadic) {
  posix::require(file.is_terminal(), ENOTTY);
  if (request == TCGETS) {
    write_terminal_settings(call, file.descriptor(), call.load<Pointer>(variadic));
  } else if (request == TIOCGWINSZ) {
    write_terminal_size(call, file.descriptor(), call.load<Pointer>(variadic));
  } else if (request == TCSETS || request == TCSETSW || request == TCSETSF) {
    change(call, file, call.load<Pointer>(variadic));
  } else {
    // The JavaScript glue accepts these without effect too.
    posix::require(request == TCFLSH || request == TIOCSWINSZ, EINVAL);
  }
}

// Two descriptors may name one terminal in different ways, so the first change is undone last.
void Terminals::restore() {
  for (; !originals_.empty(); originals_.pop_back()) {
    ::tcsetattr(originals_.back().terminal.get(), TCSANOW, &originals_.back().settings);
  }
}

}  // namespace backstop::emscripten
