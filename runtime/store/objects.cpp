#include "runtime/store/objects.h"

namespace backstop::rt {

bool has_type(Reference reference, ValueType type) {
  if (reference == null_reference) {
    return type.is_nullable();
  }
  const HeapType target = type.heap_type();
  const DefinedType* actual = is_i31(reference) ? nullptr : pointer_from<Object>(reference)->type;
  if (!target.is_abstract()) {
    return actual != nullptr && is_subtype(*actual, target.defined());
  }
  const auto is_kind = [&](TypeKind kind) { return actual != nullptr && actual->kind == kind; };
  switch (target.abstract()) {
    case AbstractType::func:
    case AbstractType::extern_:
    case AbstractType::any:
    case AbstractType::exn:
      return true;
    case AbstractType::eq:
      return is_i31(reference) || is_kind(TypeKind::struct_) || is_kind(TypeKind::array);
    case AbstractType::i31:
      return is_i31(reference);
    case AbstractType::struct_:
      return is_kind(TypeKind::struct_);
    case AbstractType::array:
      return is_kind(TypeKind::array);
    default:
      return false;
  }
}

}  // namespace backstop::rt
