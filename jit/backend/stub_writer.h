// The part of writing the stubs of stubs.h that is the same on every processor: which there are,
// and in what order. `Writer` is the processor's subclass, which encodes each.
#pragma once

#include <cstdint>
#include <utility>

#include "jit/backend/assembly.h"
#include "jit/backend/stubs.h"

namespace backstop::jit::backend {

template <typename Writer, typename Assembler>
class StubWriterBase {
 public:
  AssembledStubs write() && {
    // Before an indirect call, Clang's UndefinedBehaviorSanitizer reads the word below the callee.
    a_.embedUInt64(0);
    self().enter();
    self().exit();
    self().switch_instance();
    self().propagate();
    self().checkpoints();
    for (uint32_t number = 0; number <= raw(rt::TrapKind::host); ++number) {
      mark(trap_stub(rt::TrapKind{number}));
      self().trap(rt::TrapKind{number});
    }
    a_.bind(trap_);
    self().raise_trap();
    for (size_t number = 0; number < ir::operation_names.size(); ++number) {
      const auto operation = static_cast<ir::Operation>(number);
      begin(operation_stub(operation));
      if (operation == ir::Operation::box_exception) {
        // Every cleanup but the first finds it so.
        self().return_pending_if_boxed();
      }
      self().call_operation(operation);
    }
    stubs_.bytes = assembly_.bytes();
    return std::move(stubs_);
  }

 private:
  Writer& self() { return static_cast<Writer&>(*this); }

  Assembly<Assembler> assembly_{false};
  AssembledStubs stubs_;

 protected:
  void mark(Stub stub) { stubs_.mark(stub, a_.offset()); }

  void begin(Stub stub) {
    a_.align(asmjit::AlignMode::kCode, Writer::entry_alignment);
    mark(stub);
  }

  Assembler& a_ = assembly_.assembler();
  // Drops every compiled frame of the innermost activation. `enter` binds it.
  asmjit::Label abort_ = a_.newLabel();
  // Takes the kind of trap where an operation returns it, and the return address into the site.
  asmjit::Label trap_ = a_.newLabel();
};

}  // namespace backstop::jit::backend
