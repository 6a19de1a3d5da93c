#include "emscripten/control/private_imports.h"

#include <utility>
#include <vector>

#include "emscripten/program/abi.h"

namespace backstop::emscripten {
namespace {

// The objects of the running handlers that enclose the innermost, by depth.
class EnclosingHandlers {
 public:
  Result<Address> operator()(uint32_t depth, Address object) {
    if (depth >= max_depth) {
      return aborted("catch handlers are unbalanced or nested too deeply");
    }
    if (depth >= objects_.size()) {
      objects_.resize(depth + 1);
    }
    return std::exchange(objects_[depth], object);
  }

 private:
  static constexpr uint32_t max_depth = 1U << 22;

  std::vector<Address> objects_;
};

Result<> rethrow_nothing() {
  return aborted("`throw;` with no exception being handled");
}

}  // namespace

std::optional<Extern> make_private_import(Store& store, const Import& import) {
  if (import.name == private_import::exchange_caught) {
    return Func{store, EnclosingHandlers{}};
  }
  if (import.name == private_import::rethrow_nothing) {
    return Func{store, rethrow_nothing};
  }
  return std::nullopt;
}

}  // namespace backstop::emscripten
