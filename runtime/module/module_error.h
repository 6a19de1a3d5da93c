// Why a binary was refused.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace backstop::rt {

// what() is the whole message: the cause, the byte offset and, within code, the function.
class ModuleError : public std::runtime_error {
 public:
  enum class Kind : uint8_t { malformed, invalid, unsupported, over_limit };

  ModuleError(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace backstop::rt
