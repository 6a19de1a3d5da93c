// What a store shares with its Interrupters. Thread-safe.
//
// The descriptor, once it exists, is readable exactly while the store is interrupted.
#pragma once

#include <mutex>

#include "runtime/store/store.h"

namespace backstop::detail {

class Interruption {
 public:
  explicit Interruption(rt::Store& store) : store_(&store) {}

  void request();
  void cancel();

  // Made on first use. Throws ResourceError.
  int descriptor();

  // The store is going: closes the descriptor, and makes requests do nothing.
  void detach();

 private:
  static constexpr int no_descriptor = -1;

  std::mutex mutex_;
  rt::Store* store_;
  int descriptor_ = no_descriptor;
};

}  // namespace backstop::detail
