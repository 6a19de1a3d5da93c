#include "api/remains.h"

#include <fmt/core.h>

#include "api/internal.h"
#include "api/marshal.h"

namespace backstop {
namespace {

std::vector<std::string> describe_values(const Exception& exception) {
  const TagType type = exception.tag().type();
  std::vector<std::string> parts;
  for (const Value& value : exception.payload()) {
    parts.push_back(fmt::format("{} {}", to_string(type.params[parts.size()]), to_string(value)));
  }
  return parts;
}

}  // namespace

void detail::leave_remains(StoreState& state) noexcept try {
  for (const rt::Root& root : state.runtime().heap().live_roots()) {
    if (rt::pointer_from<rt::Object>(root->reference)->type == &rt::exception_type()) {
      const Exception exception = read_ref(state, root->reference).as_exception();
      root->remains =
          std::make_shared<Remains>(Remains{describe_values(exception), exception.backtrace()});
    }
  }
} catch (const std::exception&) {
  return;  // The descriptions will be shorter.
}

const detail::Remains* detail::remains_of(const Exception& exception) {
  const auto* root = static_cast<const rt::RootCell*>(Access::root(Access::box(exception)));
  return root == nullptr ? nullptr : static_cast<const Remains*>(root->remains.get());
}

bool internal::is_alive(const Exception& exception) {
  return detail::Access::tag(exception).store.alive();
}

std::optional<std::vector<std::string>> internal::describe_payload(const Exception& exception) {
  if (is_alive(exception)) {
    return describe_values(exception);
  }
  const detail::Remains* remains = detail::remains_of(exception);
  return remains == nullptr ? std::nullopt : std::optional{remains->payload};
}

}  // namespace backstop
