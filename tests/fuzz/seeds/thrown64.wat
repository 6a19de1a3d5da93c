;; Wasm exceptions with 64-bit pointers.
(module
  (import "env" "__throw_exception_with_stack_trace" (func $throw (param i64)))
  (import "env" "emscripten_notify_memory_growth" (func (param i64)))
  (memory i64 1)
  (table i64 funcref (elem $what))
  (tag (export "__cpp_exception") (param i64))
  (global (export "__stack_pointer") (mut i64) (i64.const 4096))

  (data (i64.const 256)
    "\18\01\00\00\00\00\00\00" "\50\01\00\00\00\00\00\00"
    "\18\01\00\00\00\00\00\00" "\00\00\00\00\00\00\00\00" "\60\01\00\00\00\00\00\00")
  (data (i64.const 336) "St9exception")
  (data (i64.const 352) "N10__cxxabiv120__si_class_type_infoE")
  (data (i64.const 936) "\01\00\00\00\00\00\00\00" "\00\01\00\00\00\00\00\00")
  (data (i64.const 1024) "\00++CGNLC")
  (data (i64.const 1056) "\20\04\00\00\00\00\00\00")

  (func $what (param i64) (result i64) (i64.const 336))
  (func (export "_start") (call $throw (i64.const 1024)))
  (func (export "__cxa_decrement_exception_refcount") (param i64)))
