#include <backstop/error.h>

#include <array>
#include <cstddef>
#include <memory>
#include <utility>

#include "api/type_conversion.h"

namespace backstop {

Error::Error(std::string message)
    : message_(std::make_shared<const std::string>(std::move(message))) {}

const char* Error::what() const noexcept {
  return message_ ? message_->c_str() : "";
}

Trap::Trap(std::string message) : Error(std::move(message)), kind_(TrapKind::host) {}

Trap::Trap(TrapKind kind)
    : Error(std::string{rt::describe(detail::to_runtime(kind))}), kind_(kind) {}

std::string_view Trap::detail() const noexcept {
  return detail_ ? std::string_view{*detail_} : std::string_view{};
}

const Backtrace& Trap::backtrace() const noexcept {
  // Never destroyed: other threads may report traps while the process exits.
  alignas(Backtrace) static std::array<std::byte, sizeof(Backtrace)> storage;
  static const Backtrace& empty = *std::construct_at(reinterpret_cast<Backtrace*>(&storage));
  return backtrace_ ? *backtrace_ : empty;
}

Exit::Exit(int status) : Error("exit with status " + std::to_string(status)), status_(status) {}

}  // namespace backstop
