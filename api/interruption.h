// What other threads may ask of a store: its Interrupters, and its engine's alarms. Thread-safe.
//
// The descriptor, once it exists, is readable exactly while the store is interrupted.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "runtime/store/store.h"

namespace backstop::detail {

// Why a store is asked to pause.
enum class PauseReason : uint8_t { sample = 1, suspension = 2 };

class Interruption {
 public:
  explicit Interruption(rt::Store& store) : store_(&store) {}

  void request();
  void cancel();
  // The store is interrupted too for as long as a deadline that has passed holds it.
  void hold();
  void release();

  void request_pause(PauseReason reason);
  // Whether that has been asked for since the last time.
  bool take(PauseReason reason) {
    return (pause_reasons_.fetch_and(~rt::raw(reason)) & rt::raw(reason)) != 0;
  }

  // Made on first use. Throws ResourceError.
  int descriptor();

  // The store is going: closes the descriptor, and makes requests do nothing.
  void detach();

 private:
  static constexpr int no_descriptor = -1;

  bool is_wanted() const { return is_requested_ || holds_ != 0; }
  void apply();

  std::mutex mutex_;
  rt::Store* store_;
  int descriptor_ = no_descriptor;
  bool is_requested_ = false;
  uint32_t holds_ = 0;
  std::atomic<unsigned> pause_reasons_ = 0;
};

}  // namespace backstop::detail
