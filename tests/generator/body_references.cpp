// References, structs, arrays and casts.
#include "runtime/module/type_codes.h"
#include "tests/generator/body.h"

namespace backstop::generator {

using enum rt::Opcode;

namespace {

using rt::AbstractType;
using rt::type_code::of;

constexpr uint8_t i31_code = of(AbstractType::i31);
constexpr uint8_t any_code = of(AbstractType::any);
constexpr std::array<uint8_t, 9> cast_targets{i31_code,
                                              any_code,
                                              of(AbstractType::eq),
                                              of(AbstractType::struct_),
                                              of(AbstractType::array),
                                              of(AbstractType::none),
                                              node_type,
                                              child_type,
                                              array_type};

constexpr uint32_t index_mask = least_length - 1;
constexpr uint32_t half_mask = least_length / 2 - 1;

Types types_of(const std::vector<Field>& fields) {
  Types types;
  for (const Field& field : fields) {
    types.push_back(field.type);
  }
  return types;
}

Opcode getter(const Field& field, std::array<Opcode, 3> plain_signed_unsigned, Random& random) {
  return plain_signed_unsigned.at(field.packed_bits == 0 ? 0 : random.between(1, 2));
}

}  // namespace

void Body::reference(Type type, Size size) {
  switch (type) {
    case Type::exn:
      return caught_exception(size);
    case Type::node:
      return new_node(size);
    case Type::array:
      return new_array(size);
    case Type::any:
      return any_reference(size);
    default:
      if (random_.percent(50)) {
        out_.op(ref_func, {random_.below(plan_.callable_count)});
      } else {
        bounded(plan_.tables[scratch_table], index_mask, size);
        out_.op(table_get, {scratch_table});
      }
  }
}

void Body::any_reference(Size size) {
  if (random_.percent(30)) {
    value(Type::i32, size);
    out_.op(ref_i31);
  } else {
    value(random_.percent(60) ? Type::node : Type::array, size);
  }
  if (random_.percent(15)) {
    out_.op(extern_convert_any).op(any_convert_extern);
  }
}

void Body::new_node(Size size) {
  const uint32_t type = random_.pick({node_type, child_type});
  if (size == 0 || random_.percent(15)) {
    out_.op(struct_new_default, {type});
    return;
  }
  values(types_of(plan_.fields), size);
  if (type == child_type) {
    value(Type::i64, 0);
  }
  out_.op(struct_new, {type});
}

void Body::new_array(Size size) {
  const Type element = plan_.element.type;
  const int32_t length = random_.between(least_length, 2 * least_length);
  const uint32_t kind = size == 0 ? 0 : random_.below(4);
  if (kind == 0) {
    out_.i32(length).op(array_new_default, {array_type});
  } else if (kind == 1) {
    values(Types(least_length, element), size);
    out_.op(array_new_fixed, {array_type, least_length});
  } else if (kind == 2 && !is_reference(element)) {
    bounded(Type::i32, data_size / 4 - 1, size);
    out_.i32(length).op(array_new_data, {array_type, passive_segment});
  } else if (kind == 2 && element == Type::func) {
    out_.i32(0).i32(least_length).op(array_new_elem, {array_type, passive_segment});
  } else {
    value(element, size);
    out_.i32(length).op(array_new, {array_type});
  }
}

// A struct or array that is not null, unless a risk is taken.
void Body::non_null(Type type, Size size) {
  if (takes_risk()) {
    value(type, size);
    if (random_.percent(30)) {
      out_.op(ref_as_non_null);
    }
    return;
  }
  open(Opcode::block, {{}, {type}}, false);
  value(type, size);
  out_.op(br_on_non_null, {0});
  reference(type, 0);
  close();
}

void Body::heap_read(Type type, Size size) {
  const std::optional<uint32_t> field = find(types_of(plan_.fields), type);
  if (plan_.element.type == type && (!field || random_.percent(50))) {
    non_null(Type::array, take_share(size));
    bounded(Type::i32, index_mask, size);
    out_.op(getter(plan_.element, {array_get, array_get_s, array_get_u}, random_), {array_type});
  } else if (field) {
    non_null(Type::node, size);
    out_.op(getter(plan_.fields[*field], {struct_get, struct_get_s, struct_get_u}, random_),
            {node_type, *field});
  } else {
    tee(type, size);
  }
}

void Body::heap_write(Size size) {
  if (random_.percent(50)) {
    const uint32_t field = random_.below(plan_.fields.size());
    non_null(Type::node, take_share(size));
    value(plan_.fields[field].type, size);
    out_.op(struct_set, {node_type, field});
  } else {
    non_null(Type::array, take_share(size));
    bounded(Type::i32, index_mask, take_share(size));
    value(plan_.element.type, size);
    out_.op(array_set, {array_type});
  }
}

void Body::bulk_array(Size size) {
  const Type element = plan_.element.type;
  const Size share = size / 4;
  const auto small_number = [&] { bounded(Type::i32, half_mask, share); };
  non_null(Type::array, share);
  small_number();
  const uint32_t kind = random_.below(3);
  if (kind == 0) {
    value(element, share);
    small_number();
    out_.op(array_fill, {array_type});
  } else if (kind == 1 && (!is_reference(element) || element == Type::func)) {
    small_number();
    small_number();
    out_.op(element == Type::func ? array_init_elem : array_init_data,
            {array_type, passive_segment});
  } else {
    non_null(Type::array, share);
    small_number();
    small_number();
    out_.op(array_copy, {array_type, array_type});
  }
}

void Body::cast_branch(Size size) {
  constexpr uint8_t nullable_source = 1;
  constexpr uint8_t nullable_both = 3;
  open(Opcode::block, {});
  open(Opcode::block, {{}, {Type::any}});
  value(Type::any, take_share(size));
  if (random_.percent(25)) {
    out_.op(br_on_null, {1});
  } else {
    out_.op(random_.percent(50) ? br_on_cast : br_on_cast_fail);
    out_.byte(random_.percent(50) ? nullable_source : nullable_both).number(0);
    out_.byte(any_code).byte(random_.pick(cast_targets));
  }
  arm({Type::any}, {Type::any}, size);
  observe(Type::any);
  out_.op(br, {1});
  close();
  consume(Type::any);
  close();
}

void Body::reference_test(Type /*type*/, Size size) {
  switch (random_.below(5)) {
    case 0:
      values({Type::node, Type::node}, size);
      out_.op(ref_eq);
      return;
    case 1:
      non_null(Type::array, size);
      out_.op(array_len);
      return;
    case 2:
      if (takes_risk()) {
        value(Type::any, size);
      } else {
        value(Type::i32, size);
        out_.op(ref_i31);
      }
      out_.op(random_.percent(50) ? ref_cast : ref_cast_null).byte(i31_code);
      out_.op(random_.percent(50) ? i31_get_s : i31_get_u);
      return;
    default:
      value(Type::any, size);
      out_.op(random_.percent(50) ? ref_test : ref_test_null).byte(random_.pick(cast_targets));
  }
}

// Turns a reference into an i32 that says something of what it points to.
void Body::observe_reference(Type type) {
  if (type == Type::exn || type == Type::func) {
    out_.op(ref_is_null);
    return;
  }
  const uint32_t local = scratch(Type::any);
  const auto if_is = [&](uint8_t heap_type) {
    out_.op(local_get, {local}).op(ref_test).byte(heap_type);
    open(if_, {{}, {Type::i32}});
    out_.op(local_get, {local}).op(ref_cast).byte(heap_type);
  };
  out_.op(local_set, {local});
  if_is(node_type);
  out_.op(struct_get, {node_type, 0}).op(else_);
  if_is(i31_code);
  out_.op(i31_get_s).op(else_).op(local_get, {local}).op(ref_is_null);
  close();
  close();
}

}  // namespace backstop::generator
