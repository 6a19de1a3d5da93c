// What all copies of an Engine share. Thread-safe.
#pragma once

#include <backstop/engine.h>

#include <atomic>
#include <cstdint>
#include <memory>

#include "api/alarms.h"
#include "runtime/module/lasting.h"
#include "tiering/tiers.h"

namespace backstop::detail {

struct EngineState {
  // Only compiled code has a use for them.
  bool wants_guards() const;

  rt::LastingUse use_of_tables;
  EngineOptions options;
  std::shared_ptr<tiering::Tiers> tiers;
  Alarms alarms;

  std::atomic<uint64_t> modules_loaded = 0;
  std::atomic<uint64_t> module_bytes = 0;
  std::atomic<uint64_t> load_nanoseconds = 0;
};

}  // namespace backstop::detail
