#include "runtime/module/rejection.h"

namespace backstop::rt {
namespace {

std::string_view verdict(ModuleError::Kind kind) {
  switch (kind) {
    case ModuleError::Kind::malformed:
      return "malformed module";
    case ModuleError::Kind::invalid:
      return "invalid module";
    case ModuleError::Kind::unsupported:
      return "unsupported feature";
    case ModuleError::Kind::over_limit:
      return "limit exceeded";
  }
  return {};
}

}  // namespace

ModuleError Rejection::at(CodeOffset offset, std::string_view place) const {
  return {kind_, fmt::format("{}: {} (at byte offset {:#x}, in {})", verdict(kind_), what(),
                             raw(offset), place)};
}

void reject(ModuleError::Kind kind, fmt::string_view format, fmt::format_args arguments) {
  throw Rejection(kind, fmt::vformat(format, arguments));
}

void reject_unsupported(std::string_view feature) {
  throw Rejection(ModuleError::Kind::unsupported, std::string(feature));
}

void reject_over_limit(std::string_view what, uint64_t limit) {
  throw Rejection(ModuleError::Kind::over_limit, fmt::format("more than {} {}", limit, what));
}

}  // namespace backstop::rt
