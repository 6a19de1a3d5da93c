#include <backstop/object.h>

#include <fmt/format.h>

#include <array>
#include <climits>
#include <cstring>

#include "api/marshal.h"
#include "api/type_conversion.h"
#include "runtime/store/card_table.h"
#include "runtime/store/fields.h"

namespace backstop {
namespace {

using FieldSlots = std::array<detail::Slot, rt::max_slots_per_value>;

struct Place {
  detail::StoreState& state;
  const rt::FieldType& type;
  std::byte* address;
};

Place place_of_field(const Ref& ref, uint32_t field) {
  const auto [state, object] = detail::open_as<rt::Object>(ref, RefKind::structure);
  const std::vector<rt::FieldType>& fields = object.type->fields;
  if (field >= fields.size()) {
    throw UsageError{
        fmt::format("the struct has {} fields, and so no field {}", fields.size(), field)};
  }
  return {state, fields[field], rt::field_address(object, fields[field])};
}

Place place_of_element(const Ref& ref, uint32_t index) {
  const auto [state, array] = detail::open_as<rt::Array>(ref, RefKind::array);
  if (index >= array.length) {
    throw Trap{TrapKind::array_out_of_bounds};
  }
  return {state, rt::element_type(array), rt::element_address(array, index)};
}

FieldType public_field_type(const rt::FieldType& field) {
  const uint32_t bits = field.packing == rt::Packing::none ? 0 : field.size * CHAR_BIT;
  return {detail::to_public(field.type), static_cast<uint8_t>(bits), field.is_mutable};
}

Value read_at(const Place& place) {
  const detail::Turn turn{place.state.id()};
  FieldSlots slots{};
  std::memcpy(slots.data(), place.address, place.type.size);
  return read_value(place.state, place.type.type, slots.data());
}

void write_at(const Place& place, const Value& value) {
  if (!place.type.is_mutable) {
    throw UsageError{"an immutable field or element cannot be set"};
  }
  const detail::Turn turn{place.state.id()};
  FieldSlots slots{};
  write_value(place.state, place.type.type, value, slots.data());
  std::memcpy(place.address, slots.data(), place.type.size);
  rt::note_write(place.state.context(), place.address);
}

}  // namespace

Struct::Struct(const Ref& ref) : ref_(ref) {
  detail::require_kind(ref, RefKind::structure);
}

uint32_t Struct::size() const {
  return static_cast<uint32_t>(
      detail::open_as<rt::Object>(ref_, RefKind::structure).object.type->fields.size());
}

FieldType Struct::field_type(uint32_t field) const {
  return public_field_type(place_of_field(ref_, field).type);
}

Value Struct::get(uint32_t field) const {
  return read_at(place_of_field(ref_, field));
}

void Struct::set(uint32_t field, const Value& value) const {
  write_at(place_of_field(ref_, field), value);
}

Array::Array(const Ref& ref) : ref_(ref) {
  detail::require_kind(ref, RefKind::array);
}

uint32_t Array::size() const {
  return static_cast<uint32_t>(detail::open_as<rt::Array>(ref_, RefKind::array).object.length);
}

FieldType Array::element_type() const {
  return public_field_type(
      rt::element_type(detail::open_as<rt::Array>(ref_, RefKind::array).object));
}

Value Array::get(uint32_t index) const {
  return read_at(place_of_element(ref_, index));
}

void Array::set(uint32_t index, const Value& value) const {
  write_at(place_of_element(ref_, index), value);
}

}  // namespace backstop
