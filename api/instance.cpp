#include <backstop/instance.h>

#include <fmt/format.h>

#include "api/internal.h"
#include "api/store_state.h"
#include "runtime/exec/instantiate.h"

namespace backstop {
namespace {

using detail::Access;
using detail::open;

template <typename Kind>
Kind require_export(const Instance& instance, std::string_view name, std::string_view noun) {
  const std::optional<Extern> found = instance.find(name);
  if (!found) {
    throw UsageError{fmt::format("the module has no export \"{}\"", printable(name))};
  }
  if (!std::holds_alternative<Kind>(*found)) {
    const auto type = std::visit([](const auto& each) { return to_string(each.type()); }, *found);
    throw UsageError{fmt::format("the export \"{}\" is {}, not a {}", printable(name), type, noun)};
  }
  return std::get<Kind>(*found);
}

}  // namespace

Module Instance::module() const {
  const auto [state, instance] = open<rt::Instance>(handle_);
  const detail::Turn turn{state.id()};
  return state.module_of(instance);
}

std::optional<Extern> Instance::find(std::string_view name) const {
  const auto [state, instance] = open<rt::Instance>(handle_);
  const rt::Export* entry = instance.module->find_export(name);
  if (entry == nullptr) {
    return std::nullopt;
  }
  return state.wrap(rt::external_of(instance, entry->kind, entry->index));
}

Func Instance::func(std::string_view name) const {
  return require_export<Func>(*this, name, "function");
}

Table Instance::table(std::string_view name) const {
  return require_export<Table>(*this, name, "table");
}

Memory Instance::memory(std::string_view name) const {
  return require_export<Memory>(*this, name, "memory");
}

Global Instance::global(std::string_view name) const {
  return require_export<Global>(*this, name, "global");
}

AnyTag Instance::any_tag(std::string_view name) const {
  return require_export<AnyTag>(*this, name, "tag");
}

rt::Instance& internal::runtime_of(const Instance& instance) {
  return open<rt::Instance>(Access::handle(instance)).object;
}

Store& internal::store_of(const Instance& instance) {
  return state_of(Access::handle(instance).store).owner();
}

bool internal::is_alive(const Instance& instance) {
  return Access::handle(instance).store.alive();
}

void internal::watch_for_jumps(const Instance& instance,
                               std::function<bool(const Exception&)> is_jump) {
  state_of(Access::handle(instance).store).add_jump_test(std::move(is_jump));
}

void internal::restore_after_failure(const Instance& instance, rt::GlobalIndex global) {
  const auto [state, object] = open<rt::Instance>(Access::handle(instance));
  state.set_restored_global(object, object.global(global).value);
}

std::optional<uint64_t> internal::value_at_failure(const Instance& instance) {
  const auto [state, object] = open<rt::Instance>(Access::handle(instance));
  const auto [global, value] = state.last_restored();
  const bool is_its_own = global != nullptr && global == state.restored_global(&object);
  return is_its_own ? std::optional{value} : std::nullopt;
}

}  // namespace backstop
