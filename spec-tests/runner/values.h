// The arguments and the expected results of a script. Numbers are written as their bits, in
// decimal, with or without a sign.
#pragma once

#include <backstop/store.h>
#include <backstop/value.h>

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <map>

namespace backstop::spec {

class ScriptValues {
 public:
  explicit ScriptValues(Store& store) : store_(store) {}

  Value argument(const nlohmann::json& value);

 private:
  Ref host_reference(uint64_t number);

  Store& store_;
  std::map<uint64_t, Ref> host_references_;
};

// Numbers match bit for bit, unless the pattern names a kind of NaN.
bool matches(const nlohmann::json& pattern, const Value& value);

}  // namespace backstop::spec
