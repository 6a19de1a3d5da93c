#include "runtime/store/marker.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/store/block_space.h"
#include "runtime/store/entities.h"
#include "runtime/store/fields.h"
#include "runtime/store/sanitizer_interface.h"

namespace backstop::rt {
namespace {

// The words belong to other frames, and lie among the gaps that a sanitizer guards.
template <typename Action>
__attribute__((no_sanitize("address", "thread"))) void for_each_word(const void* begin,
                                                                     const void* end,
                                                                     Action action) {
  for (const auto* word = static_cast<const volatile uintptr_t*>(begin); word < end; ++word) {
    action(*word);
  }
}

// Empty if its elements are of another type.
std::span<const std::byte> references_in_array(const Object& object) {
  const auto& array = reinterpret_cast<const Array&>(object);
  const uint64_t count = element_type(array).type.is_reference() ? array.length : 0;
  return {element_address(array, 0), count * sizeof(Reference)};
}

}  // namespace

bool is_traced(ValueType type) {
  return type.is_reference() && top_type(type.heap_type()) != AbstractType::func;
}

inline void Marker::visit(uintptr_t address) {
  if (const Object* object = space_.mark(address)) {
    untraced_.push_back(object);
  }
}

inline void Marker::visit_slot(const void* slot) {
  Reference reference{};
  std::memcpy(&reference, slot, sizeof reference);
  if (!is_i31(reference)) {
    visit(raw(reference));
  }
}

void Marker::mark(Reference reference) {
  mark(std::span{&reference, 1});
}

void Marker::mark(std::span<const Reference> references) {
  add_work(references.size_bytes());
  for (const Reference& reference : references) {
    visit_slot(&reference);
  }
}

void Marker::scan(const Stack& stack) {
  if (stack.is_running()) {
    scan_native_stack(stack.top);
  }
  scan(stack.slot_base, stack.slot_top);
}

void Marker::scan_execution_state(const Context& context) {
  scan(context.stack);
  scan(context.transfer.data(), context.transfer.data() + context.transfer.size());
  visit(reinterpret_cast<uintptr_t>(context.pending));
  for (const Exception* record : {context.scratch, context.wide_scratch}) {
    if (record->tag != nullptr) {
      scan(record->payload(), record->payload() + record->tag->type->param_slots);
    }
  }
}

void Marker::scan(const ParkedStack& parked) {
  if (parked.stack.is_running()) {
    const auto* const end = reinterpret_cast<const void*>(parked.stack.top);
    scan(parked.position, end);
    scan_fake_frames(parked.fake_stack, parked.position, end);
  }
  scan(parked.stack.slot_base, parked.stack.slot_top);
}

void Marker::scan(const void* begin, const void* end) {
  add_work(reinterpret_cast<uintptr_t>(end) - reinterpret_cast<uintptr_t>(begin));
  for_each_word(begin, end, [this](uintptr_t word) { visit(word); });
}

// AddressSanitizer may keep a function's locals in a fake frame, which its real frame points to.
void Marker::scan_fake_frames(void* fake_stack, const void* begin, const void* end) {
  if (fake_stack == nullptr) {
    return;
  }
  for_each_word(begin, end, [&](uintptr_t word) {
    void* frame_begin = nullptr;
    void* frame_end = nullptr;
    if (__asan_addr_is_in_fake_stack(fake_stack, reinterpret_cast<void*>(word), &frame_begin,
                                     &frame_end) != nullptr) {
      scan(frame_begin, frame_end);
    }
  });
}

[[gnu::noinline]] void Marker::scan_native_stack(uintptr_t top) {
  // Puts every callee-saved register in this frame.
  __builtin_unwind_init();
  scan_from_this_frame(top);
  // A sibling call would take them out again first.
  asm volatile("" ::: "memory");
}

[[gnu::noinline]] void Marker::scan_from_this_frame(uintptr_t top) {
  const void* const begin = __builtin_frame_address(0);
  const auto* const end = reinterpret_cast<const void*>(top);
  scan(begin, end);
  if (__asan_get_current_fake_stack != nullptr) {
    scan_fake_frames(__asan_get_current_fake_stack(), begin, end);
  }
}

inline void Marker::visit_field(const std::byte* field) {
  Reference reference{};
  std::memcpy(&reference, field, sizeof reference);
  if (const Object* object = space_.mark_reference(reference)) {
    untraced_.push_back(object);
  }
}

inline void Marker::trace_elements(const std::byte* begin, const std::byte* end) {
  for (const std::byte* element = begin; element < end; element += sizeof(Reference)) {
    visit_field(element);
  }
}

[[gnu::always_inline]] inline void Marker::trace(const Object& object) {
  const DefinedType& type = *object.type;
  if (type.kind == TypeKind::struct_) {
    for (const FieldType& field : type.fields) {
      if (field.type.is_reference()) {
        visit_field(field_address(object, field));
      }
    }
  } else if (type.kind == TypeKind::array) {
    const std::span<const std::byte> elements = references_in_array(object);
    trace_elements(elements.data(), elements.data() + elements.size());
  } else if (type.kind == TypeKind::exception) {
    trace_payload(reinterpret_cast<const Exception&>(object));
  }
}

void Marker::scan_written_cards() {
  const Object* last_traced = nullptr;
  space_.take_written_objects([&](const Object& object, const std::byte* card) {
    if (object.type->kind == TypeKind::array) {
      const std::span<const std::byte> elements = references_in_array(object);
      trace_elements(std::max(elements.data(), card),
                     std::min(elements.data() + elements.size(), card + CardTable::card_size));
    } else if (std::exchange(last_traced, &object) != &object) {
      trace(object);
    }
  });
}

void Marker::finish() {
  while (!untraced_.empty()) {
    const Object& object = *untraced_.back();
    untraced_.pop_back();
    trace(object);
  }
}

void Marker::trace_payload(const Exception& exception) {
  const Slot* slot = exception.payload();
  for (const ValueType type : exception.tag->type->params) {
    if (type.is_reference()) {
      visit_slot(slot);
    }
    slot += slot_count(type.representation());
  }
}

}  // namespace backstop::rt
