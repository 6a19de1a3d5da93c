// Runs a module's exports and writes down all that can be seen of it, as lines of text that are
// equal on every correct tier.
//
// Each exported function of numbers is called a few times; then come the exported globals and a
// hash of each exported memory. Imports other than those of program.h give zeros. observe.mjs does
// the same on Node, but for the details: the indented lines.
#pragma once

#include <backstop/engine.h>
#include <backstop/module.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace backstop::generator {

// The options that change what code the tiers emit, or when the heap is collected.
struct Conditions {
  bool interruptible_loops = false;
  bool trace_unwind = false;
  bool collect_at_every_allocation = false;
  std::optional<uint64_t> false_profiles;  // Their seed.
  bool uses_cache = false;
  bool skips_stress = false;

  static Conditions for_seed(uint64_t seed);
};

// Whether it is a function to call, or a global or memory to read.
bool is_observed(const Export& item);

std::string observe(std::span<const uint8_t> binary, Tier tier, const Conditions& conditions);

std::string without_details(std::string_view observation);

// The first lines that differ, after the line that they are details of.
std::optional<std::string> find_difference(std::string_view expected, std::string_view actual,
                                           std::string_view actual_name);

// Compares compiled code, and forced changes of tier, with the interpreter. With `uses_cache`, also
// code from the cache. It changes the environment, so no other thread may be running.
std::optional<std::string> compare_tiers(std::span<const uint8_t> binary,
                                         const Conditions& conditions);

}  // namespace backstop::generator
