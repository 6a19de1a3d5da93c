#include "runtime/module/type_registry.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <map>
#include <mutex>
#include <string_view>

#include "runtime/module/binary_writer.h"
#include "runtime/module/indices.h"
#include "runtime/module/lasting.h"
#include "runtime/module/recursive_group.h"

namespace backstop::rt {
namespace {

struct Registered {
  const RecursiveGroup* group;
  // Kept ready: weak_from_this takes a strong reference for a moment, and if that were the last,
  // the destructor would run under the registry's lock.
  std::weak_ptr<const RecursiveGroup> owner;
};

struct Registry {
  std::mutex mutex;
  // Ordered, so that no choice of types makes lookups slow. Each key lies in its group.
  std::map<std::string_view, Registered> groups;
};

Registry& registry() {
  static Registry& instance = lasting(new Registry);
  return instance;
}

uint32_t count_slots(const std::vector<ValueType>& types) {
  uint32_t slots = 0;
  for (const ValueType type : types) {
    slots += slot_count(type.representation());
  }
  return slots;
}

uint8_t size_of(const FieldType& field) {
  if (field.packing != Packing::none) {
    return field.packing == Packing::i8 ? sizeof(uint8_t) : sizeof(uint16_t);
  }
  if (field.type == i32_type || field.type == f32_type) {
    return sizeof(uint32_t);
  }
  return static_cast<uint8_t>(slot_count(field.type.representation()) * slot_size);
}

uint32_t align_up(uint32_t offset, uint32_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

// Fields keep their order, so a struct's layout begins with that of its supertype.
void lay_out_fields(DefinedType& type) {
  const bool is_array = type.kind == TypeKind::array;
  uint32_t end = is_array ? array_header_size : object_header_size;
  for (FieldType& field : type.fields) {
    field.size = size_of(field);
    field.offset = align_up(end, std::min<uint32_t>(field.size, slot_size));
    end = field.offset + field.size;
    type.is_defaultable = type.is_defaultable && field.type.is_defaultable();
  }
  type.object_size = is_array ? array_header_size : align_up(end, slot_size);
}

}  // namespace

RecursiveGroup::RecursiveGroup(uint32_t size) : members_(size) {
  for (Member& member : members_) {
    DefinedType& type = member.type;
    type.group = this;
    type.references = {ValueType::reference(type, false), ValueType::reference(type, true)};
  }
}

RecursiveGroup::~RecursiveGroup() {
  {
    const std::scoped_lock lock(registry().mutex);
    const auto entry = registry().groups.find(key_);
    if (entry != registry().groups.end() && entry->second.group == this) {
      registry().groups.erase(entry);
    }
  }
  release_dependencies();
}

// A chain of groups can be a million long, so the outermost destructor releases them in a loop.
void RecursiveGroup::release_dependencies() {
  thread_local std::vector<TypeHandle>* worklist = nullptr;
  if (worklist != nullptr) {
    std::ranges::move(dependencies_, std::back_inserter(*worklist));
    return;
  }
  worklist = &dependencies_;
  while (!dependencies_.empty()) {
    const TypeHandle last = std::move(dependencies_.back());
    dependencies_.pop_back();
  }
  worklist = nullptr;
}

TypeHandle RecursiveGroup::handle(uint32_t position) const {
  return {shared_from_this(), &members_[position].type};
}

// Other threads may be declaring subtypes of the same type.
const DefinedType* const* RecursiveGroup::lineage_of(const DefinedType& type) const {
  const auto offset =
      reinterpret_cast<uintptr_t>(&type) - reinterpret_cast<uintptr_t>(members_.data());
  auto& lineage = members_[offset / sizeof(Member)].lineage;
  const std::scoped_lock lock(registry().mutex);
  if (lineage == nullptr) {
    lineage = std::make_unique<const DefinedType*[]>(type.depth + 1);
    *std::copy_n(type.ancestry, type.depth, lineage.get()) = &type;
  }
  return lineage.get();
}

void RecursiveGroup::complete(uint32_t position, const DefinedType* supertype) {
  DefinedType& type = members_[position].type;
  if (supertype != nullptr) {
    type.depth = supertype->depth + 1;
    type.ancestry = supertype->group->lineage_of(*supertype);
  }

  if (type.kind == TypeKind::function) {
    type.param_slots = count_slots(type.params);
    type.result_slots = count_slots(type.results);
    const auto is_float = [](ValueType value) {
      return !value.is_reference() && value != i32_type && value != i64_type;
    };
    type.has_floats =
        std::ranges::any_of(type.params, is_float) || std::ranges::any_of(type.results, is_float);
  } else {
    lay_out_fields(type);
  }
}

std::shared_ptr<const RecursiveGroup> RecursiveGroup::canonical() {
  for (const Member& member : members_) {
    add_to_key(member);
  }
  key_.shrink_to_fit();
  std::shared_ptr<const RecursiveGroup> self = shared_from_this();
  const std::scoped_lock lock(registry().mutex);
  if (const auto entry = registry().groups.find(key_); entry != registry().groups.end()) {
    if (std::shared_ptr<const RecursiveGroup> existing = entry->second.owner.lock()) {
      return existing;
    }
    // Its destructor is waiting for the lock.
    registry().groups.erase(entry);
  }
  registry().groups.emplace(key_, Registered{this, self});
  return self;
}

// As LEB128, since most words are small.
void RecursiveGroup::add_to_key(uint64_t word) {
  write_unsigned(key_, word);
}

// A type of another group is known by its address, and one of this group by its place in it.
void RecursiveGroup::add_to_key(const DefinedType& referenced) {
  const auto address = reinterpret_cast<uintptr_t>(&referenced);
  if (referenced.group == this) {
    constexpr uintptr_t never_in_an_address = 1;
    add_to_key((address - reinterpret_cast<uintptr_t>(members_.data())) | never_in_an_address);
  } else {
    add_to_key(address);
    dependencies_.push_back(retain(referenced));
  }
}

void RecursiveGroup::add_to_key(ValueType type) {
  if (!type.is_reference() || type.heap_type().is_abstract()) {
    add_to_key(std::bit_cast<uintptr_t>(type));
    return;
  }
  // No declaration has the bottom type, so here it can stand for "defined".
  add_to_key(ValueType::reference(AbstractType::bottom, type.is_nullable()));
  add_to_key(type.heap_type().defined());
}

void RecursiveGroup::add_to_key(const Member& member) {
  const DefinedType& type = member.type;
  key_ += {static_cast<char>(type.kind), static_cast<char>(type.is_final),
           static_cast<char>(type.depth)};
  if (type.depth > 0) {
    add_to_key(*type.ancestry[type.depth - 1]);
  }
  for (const std::vector<ValueType>* list : {&type.params, &type.results}) {
    add_to_key(list->size());
    for (const ValueType value : *list) {
      add_to_key(value);
    }
  }
  add_to_key(type.fields.size());
  for (const FieldType& field : type.fields) {
    key_ += {static_cast<char>(field.packing), static_cast<char>(field.is_mutable)};
    add_to_key(field.type);
  }
}

TypeHandle function_type(std::span<const ValueType> params, std::span<const ValueType> results) {
  const auto group = std::make_shared<RecursiveGroup>(1);
  group->type(0).params.assign(params.begin(), params.end());
  group->type(0).results.assign(results.begin(), results.end());
  group->complete(0, nullptr);
  return group->canonical()->handle(0);
}

TypeHandle retain(const DefinedType& type) {
  return {type.group->shared_from_this(), &type};
}

}  // namespace backstop::rt
