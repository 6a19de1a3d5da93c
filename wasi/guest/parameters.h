// The types in which a host function takes what a guest passes by number or by address.
//
// Each lists the Wasm arguments that it is made of, and its constructor checks them. The binder
// (binding.h) constructs a function's parameters from left to right before it calls the function,
// so a bad descriptor or pointer fails the call before it has had any effect. For example,
//
//   void fd_read(Call& call, Open<right::fd_read> file, IoVectors buffers, Out<Size> size);
//
// is imported as (i32 i32 i32 i32) -> i32 by a 32-bit guest. Views last until the guest next runs.
#pragma once

#include <sys/uio.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wasi/guest/call.h"

namespace backstop::wasi {

template <typename... Arguments>
struct MadeOf {};

/// Where a result goes.
template <Scalar T>
class Out {
 public:
  using Arguments = MadeOf<Pointer>;
  Out(const Call& call, Pointer address) : call_(&call), address_(address) {
    static_cast<void>(call.load<T>(address));
  }

  void set(T value) const { call_->store(address_, value); }

 private:
  const Call* call_;
  Pointer address_;
};

/// An address and a size.
struct Buffer : std::span<char> {
  using Arguments = MadeOf<Pointer, Size>;
  Buffer(const Call& call, Pointer address, Size size) : span(call.bytes(address, size)) {}

  [[nodiscard]] std::string_view text() const { return {data(), size()}; }
};

/// A copy of a C string.
struct Text : std::string {
  using Arguments = MadeOf<Pointer>;
  Text(const Call& call, Pointer address) : std::string(call.c_string(address)) {}
};

/// The buffers of an array of iovec, cut off at the most that one transfer can report.
struct IoVectors : std::vector<iovec> {
  using Arguments = MadeOf<Pointer, Size>;
  IoVectors(const Call& call, Pointer address, Size count);
};

/// A copy of a path. It fails if that is too long for the host or contains a zero byte.
struct Path : std::string {
  using Arguments = MadeOf<Pointer, Size>;
  Path(const Call& call, Pointer address, Size size);
};

/// The same, from a C string.
struct CPath : Path {
  using Arguments = MadeOf<Pointer>;
  CPath(const Call& call, Pointer address) : Path(call, address, call.length_of(address)) {}
};

/// A descriptor that is open and has the `Needed` rights. It keeps the file, since the guest may
/// run during the call, and close the descriptor.
template <Rights Needed = right::none>
struct Open : std::shared_ptr<File> {
  using Arguments = MadeOf<Fd>;
  Open(const Call& call, Fd fd) : shared_ptr(call.descriptors().get(fd, Needed).file) {}
};

}  // namespace backstop::wasi
