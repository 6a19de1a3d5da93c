// The variables of the environment that make the engine test itself (docs/contributing.md). They
// are read when an engine is made.
#pragma once

#include <cstdint>
#include <optional>

namespace backstop::tiering {

struct TestSwitches {
  static TestSwitches from_environment();

  // BACKSTOP_CHECK_JIT: verifies the IR after each pass, and checks each register allocation.
  bool checks_jit = false;
  // BACKSTOP_WAIT_FOR_JIT: under `auto` a guest waits for its hot functions to be compiled, so that
  // profiles and code are the same in every run.
  bool waits_for_jit = false;
  // BACKSTOP_CACHE_ALL: the code cache takes modules however small they are.
  bool caches_all = false;
  // BACKSTOP_FALSE_PROFILES=SEED: the compiler is given invented profiles, on every tier.
  std::optional<uint64_t> false_profiles;
};

}  // namespace backstop::tiering
