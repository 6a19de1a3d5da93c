#include "runtime/exec/snapshot.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <unordered_map>

#include "runtime/store/card_table.h"
#include "runtime/store/fields.h"
#include "runtime/store/instance_state.h"
#include "runtime/store/owned_entities.h"
#include "runtime/store/store.h"

namespace backstop::rt {
namespace {

uint32_t length_of(const Object& object) {
  const bool is_array = object.type->kind == TypeKind::array;
  return is_array ? static_cast<uint32_t>(reinterpret_cast<const Array&>(object).length) : 0;
}

uint64_t size_of(const Object& object) {
  const uint32_t length = length_of(object);
  const uint64_t elements = length == 0 ? 0 : uint64_t{length} * object.type->fields.front().size;
  return object.type->object_size + elements;
}

// Calls `visit` with the place of each reference in a struct or an array.
template <typename Visit>
void for_each_reference(const Object& object, const Visit& visit) {
  const uint32_t count = object.type->kind == TypeKind::array ? length_of(object) : 1;
  for (const FieldType& field : object.type->fields) {
    for (uint32_t index = 0; field.type.is_reference() && index < count; ++index) {
      visit(field_address(object, field) + size_t{index} * sizeof(Reference));
    }
  }
}

[[noreturn]] void refuse_snapshot(const std::string& what) {
  throw SnapshotError{"cannot take a snapshot of an instance that holds " + what};
}

void require_room(bool has_room) {
  if (!has_room) {
    throw ResourceError{"the store's limits or the imports leave no room for the snapshot"};
  }
}

}  // namespace

class Snapshot::Taker {
 public:
  Taker(Snapshot& snapshot, const Instance& instance)
      : snapshot_(snapshot), instance_(instance), module_(*instance.module) {
    for (const FunctionIndex index : module_.functions.indices()) {
      known_.emplace(reference_to(&instance.function(index)),
                     SavedReference{SavedReference::Kind::function, raw(index)});
    }
  }

  void run() {
    for (const TableIndex index : module_.tables.indices()) {
      const TableInstance& table = instance_.table(index);
      snapshot_.tables_.append(save({table.elements, table.size}));
    }
    for (const std::vector<Reference>& segment : instance_.state->elements) {
      snapshot_.elements_.append(save(segment));
    }
    snapshot_.data_ = instance_.state->data;
    save_globals();
    save_objects();
    for (const MemoryIndex index : module_.memories.indices()) {
      if (instance_.memory(index).type.is_shared) {
        refuse_snapshot("a shared memory");
      }
      snapshot_.memories_.append(std::make_shared<const MemoryImage>(instance_.memory(index)));
    }
  }

 private:
  SavedReference save(Reference reference) {
    if (reference == null_reference || is_i31(reference)) {
      return {SavedReference::Kind::plain, raw(reference)};
    }
    const auto [entry, is_new] = known_.try_emplace(
        reference, SavedReference{SavedReference::Kind::object, found_objects_.size()});
    if (is_new) {
      found_objects_.push_back(copyable(pointer_from<const Object>(reference)));
    }
    return entry->second;
  }

  static const Object* copyable(const Object* object) {
    switch (object->type->kind) {
      case TypeKind::struct_:
      case TypeKind::array:
        return object;
      case TypeKind::exception:
        refuse_snapshot("a caught exception");
      case TypeKind::host_value:
        refuse_snapshot("a value of the host's");
      default:
        refuse_snapshot("a function that it neither defines nor imports");
    }
  }

  SavedReferences save(std::span<const Reference> references) {
    SavedReferences saved;
    saved.reserve(references.size());
    for (const Reference reference : references) {
      saved.push_back(save(reference));
    }
    return saved;
  }

  void save_globals() {
    for (const GlobalIndex index : module_.globals.indices()) {
      const Global& global = module_.globals[index];
      if (global.is_imported && !global.type.is_mutable) {
        continue;
      }
      const Slot* const value = instance_.global(index).value;
      SavedGlobal saved{index, {}, {}};
      std::copy_n(value, slot_count(global.type.type.representation()), saved.slots.begin());
      if (global.type.type.is_reference()) {
        saved.reference = save(Reference{*value});
      }
      snapshot_.globals_.push_back(saved);
    }
  }

  // Saving one may find more.
  void save_objects() {
    while (snapshot_.objects_.size() < found_objects_.size()) {
      const Object& object = *found_objects_[snapshot_.objects_.size()];
      const auto* const bytes = reinterpret_cast<const std::byte*>(&object);
      SavedObject saved{
          retain(*object.type), length_of(object), {bytes, bytes + size_of(object)}, {}};
      for_each_reference(object, [&](const std::byte* place) {
        Reference reference{};
        std::memcpy(&reference, place, sizeof reference);
        saved.references.push_back(save(reference));
      });
      snapshot_.objects_.push_back(std::move(saved));
    }
  }

  Snapshot& snapshot_;
  const Instance& instance_;
  const Module& module_;
  std::unordered_map<Reference, SavedReference> known_;
  std::vector<const Object*> found_objects_;
};

class Snapshot::Restorer {
 public:
  Restorer(const Snapshot& snapshot, Instance& instance)
      : snapshot_(snapshot), instance_(instance), store_(*instance.context->store) {}

  void run() {
    restore_imported_memories();
    restore_objects();
    restore_tables();
    restore_globals();
    for (const ElementIndex index : snapshot_.elements_.indices()) {
      for (const SavedReference& saved : snapshot_.elements_[index]) {
        instance_.state->elements[index].push_back(resolve(saved));
      }
    }
    instance_.state->data = snapshot_.data_;
  }

 private:
  Reference resolve(const SavedReference& saved) const {
    switch (saved.kind) {
      case SavedReference::Kind::function:
        return reference_to(&instance_.function(static_cast<FunctionIndex>(saved.bits)));
      case SavedReference::Kind::object:
        return objects_[saved.bits]->reference;
      case SavedReference::Kind::plain:
        break;
    }
    return Reference{saved.bits};
  }

  void restore_imported_memories() {
    for (const MemoryIndex index : snapshot_.memories_.indices()) {
      if (!instance_.module->memories[index].is_imported) {
        continue;
      }
      const MemoryImage& image = snapshot_.image_of(index);
      MemoryInstance& memory = instance_.memory(index);
      require_room(memory.size >= image.size() ||
                   store_.grow(memory, (image.size() - memory.size) / page_size));
      OwnedMemory::of(memory).load(image);
    }
  }

  // All are made first, since they may refer to each other in circles.
  void restore_objects() {
    Heap& heap = store_.heap();
    for (const SavedObject& saved : snapshot_.objects_) {
      store_.retain_type(saved.type);
      const void* const object = saved.type->kind == TypeKind::array
                                     ? static_cast<void*>(heap.new_array(*saved.type, saved.length))
                                     : heap.new_struct(*saved.type);
      require_room(object != nullptr);
      objects_.push_back(heap.root(reference_to(object)));
    }
    for (size_t position = 0; position < objects_.size(); ++position) {
      const SavedObject& saved = snapshot_.objects_[position];
      auto* const object = pointer_from<Object>(objects_[position]->reference);
      std::ranges::copy(saved.bytes, reinterpret_cast<std::byte*>(object));
      auto next = saved.references.begin();
      for_each_reference(*object, [&](std::byte* place) {
        const Reference reference = resolve(*next++);
        std::memcpy(place, &reference, sizeof reference);
        note_write(store_.context(), place);
      });
    }
  }

  void restore_tables() {
    for (const TableIndex index : snapshot_.tables_.indices()) {
      const SavedReferences& saved = snapshot_.tables_[index];
      TableInstance& table = instance_.table(index);
      require_room(table.size >= saved.size() ||
                   store_.grow(table, saved.size() - table.size, null_reference));
      std::ranges::transform(saved, table.elements,
                             [this](const SavedReference& each) { return resolve(each); });
    }
  }

  void restore_globals() {
    for (const SavedGlobal& saved : snapshot_.globals_) {
      const GlobalInstance& global = instance_.global(saved.index);
      std::copy_n(saved.slots.begin(), slot_count(global.type.type.representation()), global.value);
      if (global.type.type.is_reference()) {
        *global.value = raw(resolve(saved.reference));
      }
    }
  }

  const Snapshot& snapshot_;
  Instance& instance_;
  Store& store_;
  std::vector<Root> objects_;
};

Snapshot::Snapshot(const Instance& instance) {
  Taker{*this, instance}.run();
}

void Snapshot::restore(Instance& instance) const {
  Restorer{*this, instance}.run();
}

}  // namespace backstop::rt
