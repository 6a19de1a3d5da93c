#include "runtime/exec/instantiate.h"

#include <algorithm>
#include <utility>

#include "runtime/exec/constant_evaluator.h"
#include "runtime/exec/host_entry.h"
#include "runtime/exec/import_matching.h"
#include "runtime/exec/operations.h"
#include "runtime/exec/trap.h"
#include "runtime/store/instance_state.h"
#include "runtime/store/marker.h"

namespace backstop::rt {
namespace {

// Fills in a new instance, in the order of the specification.
class Initializer {
 public:
  Initializer(Store& store, Instance& instance)
      : store_(store),
        instance_(instance),
        state_(*instance.state),
        module_(*instance.module),
        layout_(instance.layout),
        evaluator_(instance) {}

  TrapKind run(std::span<const std::optional<External>> imports, const Snapshot* snapshot) {
    for (size_t position = 0; position < module_.imports.size(); ++position) {
      const uint32_t index = module_.imports[position].index;
      std::visit([&](auto* entity) { link(index, *entity); }, imports[position].value());
    }
    define_memories(snapshot);
    choose_executable();
    define_functions();
    define_tags();
    if (!define_globals() || !define_tables() || (snapshot == nullptr && !define_segments())) {
      return TrapKind::out_of_memory;
    }
    if (snapshot != nullptr) {
      snapshot->restore(instance_);
      return TrapKind::none;
    }
    const TrapKind trap = apply_element_segments();
    return trap == TrapKind::none ? apply_data_segments() : trap;
  }

 private:
  void link(uint32_t index, FunctionInstance& function) {
    instance_.at<FunctionInstance*>(layout_.function(FunctionIndex{index})) = &function;
  }

  void link(uint32_t index, TableInstance& table) {
    instance_.at<TableInstance*>(layout_.table(TableIndex{index})) = &table;
    instance_.at<Reference*>(layout_.fixed_elements(TableIndex{index})) = table.elements;
  }

  void link(uint32_t index, MemoryInstance& memory) {
    instance_.at<MemoryInstance*>(layout_.memory(MemoryIndex{index})) = &memory;
    if (index == 0) {
      instance_.memory_base = memory.base;
    }
  }

  void link(uint32_t index, GlobalInstance& global) {
    const uint32_t offset = layout_.global(GlobalIndex{index});
    if (module_.globals[GlobalIndex{index}].is_held_elsewhere()) {
      instance_.at<Slot*>(offset) = global.value;
    } else {
      std::copy_n(global.value, slot_count(global.type.type.representation()),
                  &instance_.at<Slot>(offset));
    }
    state_.globals[GlobalIndex{index}] = &global;
  }

  void link(uint32_t index, const TagInstance& tag) {
    instance_.at<const TagInstance*>(layout_.tag(TagIndex{index})) = &tag;
  }

  void choose_executable() {
    bool lacks_guard = false;
    for (const MemoryIndex index : module_.memories.indices()) {
      const MemoryInstance& memory = instance_.memory(index);
      lacks_guard |= memory.type.address_type == i32_type && !memory.is_guarded;
    }
    if (auto checked = lacks_guard ? state_.executable->without_guards() : nullptr) {
      instance_.executable = checked.get();
      state_.executable = std::move(checked);
    }
  }

  void define_functions() {
    for (const FunctionIndex index : module_.functions.indices()) {
      if (!module_.functions[index].is_imported()) {
        FunctionInstance& function = state_.own_functions[index];
        function.header.type = module_.functions[index].type;
        function.instance = &instance_;
        function.index = index;
        link(raw(index), function);
        instance_.executable->bind(function);
      }
    }
  }

  void define_tags() {
    for (const TagIndex index : module_.tags.indices()) {
      if (!module_.tags[index].is_imported) {
        state_.own_tags[index].type = module_.tags[index].type;
        link(raw(index), state_.own_tags[index]);
      }
    }
  }

  void define_memories(const Snapshot* snapshot) {
    for (const MemoryIndex index : module_.memories.indices()) {
      if (!module_.memories[index].is_imported) {
        const MemoryImage* image = snapshot == nullptr ? nullptr : &snapshot->image_of(index);
        link(raw(index), store_.add_memory(module_.memories[index].type, image));
      }
    }
  }

  // This and the next two give false if the heap is full.
  bool define_globals() {
    for (const GlobalIndex index : module_.globals.indices()) {
      const Global& global = module_.globals[index];
      if (global.is_imported) {
        continue;
      }
      const auto value = evaluate_or_zero(global.initializer);
      if (!value) {
        return false;
      }
      Slot* const slots = &instance_.at<Slot>(layout_.global(index));
      std::ranges::copy(*value, slots);
      state_.own_globals[index] = {slots, global.type};
      state_.globals[index] = &state_.own_globals[index];
      if (is_traced(global.type.type)) {
        state_.traced_globals.push_back(slots);
      }
    }
    return true;
  }

  bool define_tables() {
    for (const TableIndex index : module_.tables.indices()) {
      const Table& table = module_.tables[index];
      if (table.is_imported) {
        continue;
      }
      const auto initial = evaluate_or_zero(table.initializer);
      if (!initial) {
        return false;
      }
      link(raw(index), store_.add_table(table.type, Reference{initial->front()}));
    }
    return true;
  }

  bool define_segments() {
    for (const DataIndex index : module_.data.indices()) {
      state_.data[index] = module_.data[index].bytes;
    }
    for (const ElementIndex index : module_.elements.indices()) {
      const ElementSegment& segment = module_.elements[index];
      if (segment.mode != SegmentMode::declarative && !evaluate(segment, state_.elements[index])) {
        return false;
      }
    }
    return true;
  }

  bool evaluate(const ElementSegment& segment, std::vector<Reference>& references) {
    references.reserve(segment.functions.size() + segment.expressions.size());
    for (const FunctionIndex function : segment.functions) {
      references.push_back(reference_to(&instance_.function(function)));
    }
    for (const ConstantExpression& expression : segment.expressions) {
      const auto value = evaluator_.evaluate(expression);
      if (!value) {
        return false;
      }
      references.push_back(Reference{value->front()});
    }
    return true;
  }

  std::optional<ConstantEvaluator::Value> evaluate_or_zero(const ConstantExpression& expression) {
    return expression.empty() ? ConstantEvaluator::Value{} : evaluator_.evaluate(expression);
  }

  // No constant instruction takes an object and gives a number, so this allocates nothing.
  uint64_t evaluate_offset(const ConstantExpression& expression) {
    return evaluator_.evaluate(expression).value().front();
  }

  // Each segment is copied only once, so an interruption can wait for the guest's code.
  static bool has_failed(const OperationResult& copy) {
    return copy.trap != TrapKind::none && copy.trap != TrapKind::interrupted;
  }

  TrapKind apply_element_segments() {
    for (const ElementIndex index : module_.elements.indices()) {
      const ElementSegment& segment = module_.elements[index];
      if (segment.mode != SegmentMode::active) {
        continue;
      }
      const OperationResult result =
          operations::table_init(instance_, index, segment.table, evaluate_offset(segment.offset),
                                 0, state_.elements[index].size());
      if (has_failed(result)) {
        return result.trap;
      }
      operations::elem_drop(instance_, index);
    }
    return TrapKind::none;
  }

  TrapKind apply_data_segments() {
    for (const DataIndex index : module_.data.indices()) {
      const DataSegment& segment = module_.data[index];
      if (segment.mode != SegmentMode::active) {
        continue;
      }
      const OperationResult result =
          operations::memory_init(instance_, index, segment.memory, evaluate_offset(segment.offset),
                                  0, segment.bytes.size());
      if (has_failed(result)) {
        return result.trap;
      }
      operations::data_drop(instance_, index);
    }
    return TrapKind::none;
  }

  Store& store_;
  Instance& instance_;
  InstanceState& state_;
  const Module& module_;
  const InstanceLayout& layout_;
  ConstantEvaluator evaluator_;
};

}  // namespace

Instantiation instantiate(Store& store, std::shared_ptr<Executable> executable,
                          std::span<const std::optional<External>> imports,
                          const Snapshot* snapshot) {
  const Module& module = executable->module();
  check_imports(module, imports);

  Instance& instance = store.add_instance(std::move(executable));
  if (const TrapKind trap = Initializer{store, instance}.run(imports, snapshot);
      trap != TrapKind::none) {
    return {&instance, raise_trap(store.context(), trap)};
  }
  if (!module.start || snapshot != nullptr) {
    return {&instance, Outcome::returned};
  }
  HostEntry entry{store.context()};
  return {&instance, entry.call(instance.function(*module.start))};
}

External external_of(const Instance& instance, ExternalKind kind, uint32_t index) {
  switch (kind) {
    case ExternalKind::function:
      return &instance.function(FunctionIndex{index});
    case ExternalKind::table:
      return &instance.table(TableIndex{index});
    case ExternalKind::memory:
      return &instance.memory(MemoryIndex{index});
    case ExternalKind::global:
      return &instance.global(GlobalIndex{index});
    case ExternalKind::tag:
      break;
  }
  return &instance.tag(TagIndex{index});
}

}  // namespace backstop::rt
