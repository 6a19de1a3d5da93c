#include "jit/backend/stubs.h"

#include <algorithm>
#include <array>

#include "jit/backend/processor.h"
#include "jit/code/code_space.h"
#include "jit/code/target.h"
#include "jit/ir/convention.h"
#include "runtime/exec/atomics.h"
#include "runtime/exec/operations.h"
#include "runtime/module/lasting.h"
#include "runtime/unwind/propagation.h"
#include "runtime/unwind/trace.h"

namespace backstop::jit::backend {
namespace {

rt::OperationResult trace_exception(rt::Instance& instance, rt::CodeOffset offset) noexcept {
  rt::trace_arrival(instance, offset);
  return {};
}

rt::OperationResult record_stop(rt::Instance& instance, rt::CodeOffset offset) noexcept {
  rt::note_stop(instance, offset);
  return {};
}

struct PlacedStubs {
  std::span<const uint8_t> code;
  std::vector<size_t> offsets;
};

PlacedStubs place_stubs() {
  const AssembledStubs stubs = assemble_stubs();
  CodeSpace& space = CodeSpace::instance();
  const std::span<const uint8_t> code = space.allocate(stubs.bytes.size());
  std::ranges::copy(stubs.bytes, space.writable(code.data()));
  CodeSpace::flush(code);
  target::publish_code();
  return {code, stubs.offsets};
}

const PlacedStubs& placed_stubs() {
  static const PlacedStubs& stubs = rt::lasting(new PlacedStubs{place_stubs()});
  return stubs;
}

}  // namespace

uintptr_t function_of(ir::Operation operation) {
  using namespace rt::operations;
#define BACKSTOP_ADDRESS(name) reinterpret_cast<uintptr_t>(&(name)),
  const std::array functions{BACKSTOP_OPERATIONS(BACKSTOP_ADDRESS)};
#undef BACKSTOP_ADDRESS
  return functions[raw(operation)];
}

rt::Outcome exit_with_floats(rt::Context& context, rt::FunctionInstance& callee,
                             rt::Instance* caller, const rt::Slot* vectors) noexcept {
  uint32_t slot = 0;
  for (const rt::ValueType param : callee.type().params) {
    const ir::Type type = ir::type_of(param.representation());
    const uint32_t end =
        std::min(slot + rt::slot_count(param.representation()), ir::register_argument_slots);
    for (; slot < end; ++slot) {
      if (!is_integer(type)) {
        context.transfer[slot] = type == ir::Type::f32 ? vectors[slot] & UINT32_MAX : vectors[slot];
      }
    }
  }
  return callee.invoke(context, callee, caller);
}

void AssembledStubs::mark(Stub stub, size_t offset) {
  offsets.resize(std::max<size_t>(offsets.size(), raw(stub) + 1));
  offsets[raw(stub)] = offset;
}

std::string name_of(Stub stub) {
  if (stub >= Stub::first_operation) {
    return std::string{ir::operation_names.at(raw(stub) - raw(Stub::first_operation))};
  }
  if (stub >= Stub::first_trap) {
    return std::string{"trap: "}.append(describe(rt::TrapKind{raw(stub) - raw(Stub::first_trap)}));
  }
  switch (stub) {
    case Stub::switch_instance:
      return "switch_instance";
    case Stub::leave_frame:
      return "leave_frame";
    case Stub::propagate:
      return "propagate";
    case Stub::propagate_in_tail:
      return "propagate_in_tail";
    case Stub::out_of_fuel:
      return "out_of_fuel";
    default:
      return "stack_limit";  // Compiled functions name no other.
  }
}

const uint8_t* address_of(Stub stub) {
  return placed_stubs().code.data() + placed_stubs().offsets[raw(stub)];
}

}  // namespace backstop::jit::backend

namespace backstop::jit::target {

const uint8_t* stub_address(uint64_t stub) {
  return address_of(static_cast<backend::Stub>(stub));
}

std::span<const uint8_t> stub_code() {
  return backend::placed_stubs().code;
}

const void* exit_entry(const rt::DefinedType& type) {
  const bool is_simple = !type.has_floats && type.param_slots <= backend::few_integers;
  return address_of(is_simple ? backend::Stub::exit_with_few_integers : backend::Stub::exit);
}

}  // namespace backstop::jit::target
