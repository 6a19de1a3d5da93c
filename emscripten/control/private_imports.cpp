#include "emscripten/control/private_imports.h"

#include <utility>
#include <vector>

#include "emscripten/program/abi.h"
#include "emscripten/program/callbacks.h"
#include "emscripten/program/guest.h"

namespace backstop::emscripten {
namespace {

// The objects of the running handlers that enclose the innermost, by depth.
template <typename Word>
class EnclosingHandlers {
 public:
  Result<Word> operator()(uint32_t depth, Word object) {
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

  std::vector<Word> objects_;
};

Result<> rethrow_nothing() {
  return aborted("`throw;` with no exception being handled");
}

Func make_lenient_call(Store& store, const FuncType& own_type) {
  const auto call = [own_type](Caller& caller, std::span<const Value> given,
                               std::span<Value> results) -> Result<> {
    const uint64_t index = memory_of(caller.instance()).from_value(given.front());
    const auto outcome = try_call_entry(caller.instance(), index, given.subspan(1));
    if (!outcome) {
      return outcome.failure();
    }
    for (size_t position = 0; position < results.size(); ++position) {
      results[position] = convert(outcome.value(), position, own_type.results[position]);
    }
    return {};
  };
  return {store, own_type, call};
}

}  // namespace

std::optional<Extern> make_private_import(Store& store, const Import& import) {
  const auto* const type = std::get_if<FuncType>(&import.type);
  if (import.name == private_import::exchange_caught) {
    const bool is_wide = type != nullptr && type->results == std::vector{ValueType::i64};
    return is_wide ? Func{store, EnclosingHandlers<uint64_t>{}}
                   : Func{store, EnclosingHandlers<uint32_t>{}};
  }
  if (import.name == private_import::rethrow_nothing) {
    return Func{store, rethrow_nothing};
  }
  if (import.name == private_import::call_leniently && type != nullptr && !type->params.empty()) {
    return make_lenient_call(store, *type);
  }
  return std::nullopt;
}

}  // namespace backstop::emscripten
