// A pointer of the host's, and the owner of the duty to finalize it exactly once.
#pragma once

#include <utility>

namespace backstop::c {

using Finalizer = void (*)(void*);

class HostInfo {
 public:
  HostInfo() = default;
  // `finalizer` may be null.
  HostInfo(void* pointer, Finalizer finalizer) : pointer_(pointer), finalizer_(finalizer) {}
  HostInfo(HostInfo&& other) noexcept
      : pointer_(other.pointer_), finalizer_(std::exchange(other.finalizer_, nullptr)) {}
  HostInfo& operator=(HostInfo&&) = delete;
  ~HostInfo() {
    if (finalizer_ != nullptr) {
      finalizer_(pointer_);
    }
  }

  void* pointer() const { return pointer_; }

  // Finalizes the earlier pointer, unless the new one is the same.
  void replace(HostInfo other) {
    std::swap(pointer_, other.pointer_);
    std::swap(finalizer_, other.finalizer_);
    if (other.pointer_ == pointer_) {
      other.finalizer_ = nullptr;
    }
  }

 private:
  void* pointer_ = nullptr;
  Finalizer finalizer_ = nullptr;
};

}  // namespace backstop::c
