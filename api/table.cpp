#include <backstop/table.h>

#include "api/marshal.h"
#include "api/store_state.h"
#include "api/type_conversion.h"

namespace backstop {
namespace {

using detail::open;

rt::Reference& element_at(const rt::TableInstance& table, uint64_t index) {
  if (index >= table.size) {
    throw Trap{TrapKind::table_out_of_bounds};
  }
  return table.elements[index];
}

}  // namespace

Table::Table(Store& store, const TableType& type, const Ref& initial) {
  detail::StoreState& state = detail::state_of(store);
  const detail::Turn turn{state.id()};
  const rt::TableType checked = detail::to_runtime(type);
  const rt::Reference element = checked_reference(state, checked.element_type, initial);
  *this = state.wrap<Table>(
      detail::acquire([&] { return &state.runtime().add_table(checked, element); }));
}

TableType Table::type() const {
  TableType type = detail::to_public(open<rt::TableInstance>(handle_).object.type);
  type.min = size();
  return type;
}

uint64_t Table::size() const {
  return open<rt::TableInstance>(handle_).object.size;
}

Ref Table::get(uint64_t index) const {
  const auto [state, table] = open<rt::TableInstance>(handle_);
  const detail::Turn turn{state.id()};
  return read_ref(state, element_at(table, index));
}

void Table::set(uint64_t index, const Ref& element) const {
  const auto [state, table] = open<rt::TableInstance>(handle_);
  const detail::Turn turn{state.id()};
  element_at(table, index) = checked_reference(state, table.type.element_type, element);
}

std::optional<uint64_t> Table::grow(uint64_t count, const Ref& element) const {
  const auto [state, table] = open<rt::TableInstance>(handle_);
  const detail::Turn turn{state.id()};
  return state.runtime().grow(table, count,
                              checked_reference(state, table.type.element_type, element));
}

}  // namespace backstop
