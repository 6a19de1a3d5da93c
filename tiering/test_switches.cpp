#include "tiering/test_switches.h"

#include <cstdlib>

namespace backstop::tiering {

TestSwitches TestSwitches::from_environment() {
  TestSwitches switches;
  switches.checks_jit = secure_getenv("BACKSTOP_CHECK_JIT") != nullptr;
  switches.waits_for_jit = secure_getenv("BACKSTOP_WAIT_FOR_JIT") != nullptr;
  switches.caches_all = secure_getenv("BACKSTOP_CACHE_ALL") != nullptr;
  if (const char* seed = secure_getenv("BACKSTOP_FALSE_PROFILES")) {
    switches.false_profiles = std::strtoull(seed, nullptr, 0);
  }
  return switches;
}

}  // namespace backstop::tiering
