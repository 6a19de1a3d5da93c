#include "interp/machine.h"

#include "interp/interpreter.h"
#include "runtime/exec/checkpoint.h"
#include "runtime/exec/operations.h"
#include "runtime/exec/trap.h"
#include "runtime/unwind/propagation.h"
#include "runtime/unwind/trace.h"

namespace backstop::interp {

using rt::FunctionInstance;
using rt::Outcome;
using rt::Slot;

namespace {

template <typename Target>
Target& object_in(Slot bits) {
  return *rt::pointer_from<Target>(rt::Reference{bits});
}

// `to` does not lie above `from`, or else the ranges are apart. Most hold a value or two, which a
// loop moves sooner than memmove does.
void copy_slots(Slot* to, const Slot* from, uint32_t count) {
  for (uint32_t index = 0; index < count; ++index) {
    to[index] = from[index];
  }
}

}  // namespace

Outcome invoke(rt::Context& context, FunctionInstance& callee, rt::Instance* /*caller*/) noexcept {
  const auto stack_position = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (stack_position < context.stack_limit.load(std::memory_order_relaxed) &&
      rt::stop_at_limit(context, stack_position) == Outcome::aborted) {
    return Outcome::aborted;
  }
  return Machine(context).run(callee);
}

void leave_with_trap(const Word* pc, Slot* frame, Slot kind, uint8_t* /*memory*/,
                     uint64_t /*memory_size*/, Machine* machine) noexcept {
  machine->at.pc = pc;
  machine->at.frame = frame;
  machine->integer = kind;
  machine->request = Request::trap;
}

void leave_out_of_bounds(const Word* pc, Slot* frame, Slot address, uint8_t* memory,
                         uint64_t memory_size, Machine* machine) noexcept {
  machine->context.trap_subject = address;
  leave_with_trap(pc, frame, rt::raw(rt::TrapKind::memory_out_of_bounds), memory, memory_size,
                  machine);
}

Machine::Machine(rt::Context& store_context)
    : rt::Activation{walk_frames, store_context.stack.activation},
      context(store_context),
      first_slot_(store_context.stack.slot_top),
      slot_end_(store_context.stack.slot_end) {
  context.stack.activation = this;
}

Machine::~Machine() {
  context.stack.activation = previous;
  context.stack.slot_top = first_slot_;
}

// The outermost frame returns to what looks like the end of a call, and from there to `finish`.
const Word* Machine::exit_address() {
  static constexpr struct {
    CallFields fields;
    Handler next;
  } exit_code{{0, 0}, finish};
  return reinterpret_cast<const Word*>(&exit_code.next);
}

void Machine::finish(const Word* /*pc*/, Slot* /*frame*/, Slot /*integer*/, uint8_t* /*memory*/,
                     uint64_t /*memory_size*/, Machine* machine, float /*f32*/, double /*f64*/,
                     VectorRegister /*v128*/, float /*previous_f32*/, double /*previous_f64*/,
                     VectorRegister /*previous_v128*/) noexcept {
  machine->request = Request::finish;
}

Outcome Machine::run(FunctionInstance& callee) noexcept {
  at = {exit_address(), first_slot_, &callee};
  if (prepare(callee, first_slot_)) {
    copy_slots(first_slot_, context.transfer.data(), code_of(callee).param_slots);
    enter(callee, first_slot_, at);
  }
  while (!outcome_) {
    run_handlers();
    serve_request();
  }
  return *outcome_;
}

void Machine::run_handlers() {
  if (instance != at.function->instance) {
    instance = at.function->instance;
    memory_ = instance->module->memories.empty() ? nullptr : &instance->memory(rt::MemoryIndex{0});
  }
  field_at<Handler>(at.pc)(at.pc, at.frame, integer, instance->memory_base, memory_size(), this, 0,
                           0, VectorRegister{}, 0, 0, VectorRegister{});
}

void Machine::serve_request() {
  switch (request) {
    case Request::finish:
      copy_slots(context.transfer.data(), first_slot_, at.function->type().result_slots);
      outcome_ = Outcome::returned;
      return;
    case Request::change_instance:
      return;
    case Request::trap:
      return raise(static_cast<rt::TrapKind>(integer));
    case Request::call:
      return call(object_in<FunctionInstance>(integer));
    case Request::tail_call:
      return tail_call(object_in<FunctionInstance>(integer));
    case Request::throw_new:
      return throw_new();
    case Request::throw_reference:
      rt::rethrow(context, object_in<rt::Exception>(integer));
      return unwind();
    case Request::stop_at_limit:
      return stop_at_limit();
    case Request::stop_for_fuel:
      expose(at.frame);
      return go_on_if(rt::stop_for_fuel(context));
    case Request::hot_call:
      return on_hot_call();
    case Request::hot_loop:
      return on_hot_loop();
  }
}

void Machine::walk_frames(const rt::Activation& activation, rt::LiveFrames& frames) {
  Link position = static_cast<const Machine&>(activation).at;
  while (position.pc != exit_address() && !frames.is_complete()) {
    const FunctionCode& code = code_of(*position.function);
    const Translation& translation = *code.translation;
    const auto add_frame = [&](rt::CodeOffset offset) {
      frames.append(position.function->instance->site(offset));
    };
    const rt::CodeOffset offset =
        translation.leave_inlined_bodies(translation.site_at(position.pc).origin, add_frame);
    if (!code.module->module().functions[position.function->index].is_substitute) {
      add_frame(offset);
    }
    position = link_at(position.frame + code.param_slots);
  }
}

void Machine::raise(rt::TrapKind kind) {
  outcome_ = rt::raise_trap(context, kind);
}

// The native stack was checked when this activation began, and has not grown since.
void Machine::stop_at_limit() {
  if (at.pc != exit_address()) {
    expose(at.frame);
  }
  go_on_if(rt::stop_at_limit(context, context.stack.limit));
}

void Machine::go_on_if(Outcome outcome) {
  if (outcome != Outcome::returned) {
    outcome_ = outcome;
  }
}

// Traps, and gives false, unless `callee` can now run in `frame`.
bool Machine::prepare(FunctionInstance& callee, const Slot* frame) {
  const FunctionCode& code = code_of(callee);
  if (code.frame_bytes.load(std::memory_order_acquire) == FunctionCode::untranslated &&
      !code.module->translate(callee.index)) {
    raise(rt::TrapKind::out_of_memory);
  } else if (slot_end_ - frame < ptrdiff_t{code.frame_slots}) {
    raise(rt::TrapKind::stack_exhausted);
  } else if (context.must_stop()) {
    stop_at_limit();
  }
  return !outcome_;
}

void Machine::enter(FunctionInstance& callee, Slot* frame, Link link) {
  const FunctionCode& code = code_of(callee);
  open_frame(frame, code, link.pc, link.frame, link.function);
  at = {code.entry, frame, &callee};
}

void Machine::call(FunctionInstance& callee) {
  Slot* const arguments = at.frame + CallFields::before(at.pc).first_argument;
  if (callee.invoke != invoke) {
    copy_slots(context.transfer.data(), arguments, callee.type().param_slots);
    call_out(callee, instance);
  } else if (prepare(callee, arguments)) {
    enter(callee, arguments, at);
  }
}

// Makes the call that ends at `at`, with the arguments in Context::transfer.
void Machine::call_out(FunctionInstance& callee, rt::Instance* calling_instance) {
  // Read first, since Context::loop_entry may be reused before it returns.
  const uint32_t result_slots = callee.type().result_slots;
  expose(at.frame);
  const Outcome outcome = rt::call(context, callee, calling_instance);
  if (outcome == Outcome::returned) {
    Slot* const results = at.frame + CallFields::before(at.pc).first_result;
    copy_slots(results, context.transfer.data(), result_slots);
    integer = context.transfer[0];
  } else if (outcome == Outcome::threw) {
    unwind();
  } else {
    outcome_ = outcome;
  }
}

void Machine::tail_call(FunctionInstance& callee) {
  const Slot* const arguments = at.frame + read_field<Word>();
  const uint32_t argument_slots = callee.type().param_slots;
  const Link link = caller();
  if (callee.invoke != invoke) {
    copy_slots(context.transfer.data(), arguments, argument_slots);
    leave_for(callee, link);
  } else if (prepare(callee, at.frame)) {
    copy_slots(at.frame, arguments, argument_slots);
    enter(callee, at.frame, link);
  }
}

// Drops the current frame, whose caller is `link`, in favour of a callee outside the interpreter.
void Machine::leave_for(FunctionInstance& callee, Link link) {
  at = link;
  // A host function makes no tail call of its own, and must learn which instance called it.
  if (at.pc == exit_address() && callee.instance != nullptr) {
    context.tail_callee = &callee;
    outcome_ = Outcome::tail_call;
  } else {
    call_out(callee, instance);
  }
}

void Machine::on_hot_call() {
  FunctionInstance& function = *at.function;
  FunctionCode& code = code_of(function);
  rt::TierUpPolicy& policy = *code.module->policy();
  code.budget.store(policy.next_budget(), std::memory_order_relaxed);
  expose(at.frame);
  if (policy.on_hot_call(function)) {
    copy_slots(context.transfer.data(), at.frame, code.param_slots);
    leave_for(function, caller());
  }
}

void Machine::on_hot_loop() {
  const auto loop = read_field<rt::CodeOffset>();
  const auto state_slots = read_field<Word>();
  FunctionCode& code = code_of(*at.function);
  rt::TierUpPolicy& policy = *code.module->policy();
  code.budget.store(policy.next_budget(), std::memory_order_relaxed);
  expose(at.frame);
  if (policy.on_hot_loop(context, *at.function, loop)) {
    const Link link = caller();
    Slot* const gap = at.frame + code.param_slots;
    copy_slots(gap, gap + link_slots, state_slots);
    context.loop_state = at.frame;
    context.loop_entry.header = at.function->header;
    leave_for(context.loop_entry, link);
  }
}

void Machine::throw_new() {
  const rt::TagInstance& tag = *instance->at<const rt::TagInstance*>(read_field<Word>());
  const Slot* const values = at.frame + read_field<Word>();
  copy_slots(rt::begin_throw(context, tag), values, tag.type->param_slots);
  if (code_of(*at.function).module->options().observes_throws) {
    rt::operations::observe_throw(*instance);
  }
  unwind();
}

// Takes the pending exception from the step at `at` to its handler, or out of this activation.
void Machine::unwind() {
  for (; at.pc != exit_address(); at = caller()) {
    rt::Instance& owner = *at.function->instance;
    const FunctionCode& code = code_of(*at.function);
    const Translation& translation = *code.translation;
    const StepSite& site = translation.site_at(at.pc);
    const auto arrive_at = [&](rt::CodeOffset offset) {
      if (code.module->options().trace_unwind) {
        rt::trace_arrival(owner, offset);
      }
    };
    const rt::CodeOffset offset =
        translation.leave_inlined_bodies(site.origin, [&](rt::CodeOffset inner) {
          arrive_at(inner);
          rt::leave_frame(context, owner, inner);
        });
    arrive_at(offset);
    const bool is_substitute = owner.module->functions[at.function->index].is_substitute;
    if (const auto clause = rt::find_handler(context, owner, translation.handlers, site.region)) {
      if (owner.module->has_source_lines()) {
        rt::note_stop(owner, is_substitute ? rt::unknown_caller : offset);
      }
      land(translation, *clause);
      return;
    }
    if (!is_substitute) {
      rt::leave_frame(context, owner, offset);
    }
  }
  outcome_ = Outcome::threw;
}

void Machine::land(const Translation& translation, rt::ClauseId id) {
  const rt::Clause& clause = translation.handlers.clause(id);
  const Landing& landing = translation.landing(id);
  if (!translation.count_probes.empty()) {
    ProfileField{&landing.runs}.increase();
  }
  const rt::Exception* exception = context.pending;
  if (clause.needs_box()) {
    expose(at.frame);
    exception = rt::box_pending(context);
    if (exception == nullptr) {
      raise(rt::TrapKind::out_of_memory);
      return;
    }
  }

  Slot* const values = at.frame + landing.first_slot;
  const uint32_t payload_slots = clause.tag ? exception->tag->type->param_slots : 0;
  copy_slots(values, exception->payload(), payload_slots);
  const Slot reference = rt::raw(rt::reference_to(exception));
  if (clause.gives_reference) {
    values[payload_slots] = reference;
  }
  if (clause.kept_in) {
    at.frame[translation.first_exception_slot + rt::raw(*clause.kept_in)] = reference;
  }
  at.pc = translation.words.data() + landing.position;
}

}  // namespace backstop::interp
