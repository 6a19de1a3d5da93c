;; Wasm exceptions: a primary and a dependent header, and a class with a virtual base.
(module
  (memory 1)
  (table funcref (elem $what))
  (tag $__cpp_exception (export "__cpp_exception") (param i32))
  (tag $other (param f64 externref))

  (data (i32.const 256)
    "\24\01\00\00" "\40\01\00\00" "\00\00\00\00" "\01\00\00\00"
    "\30\01\00\00" "\03\04\00\00" "\00\00\00\00" "\00\00\00\00"
    "\28\01\00\00" "\00\00\00\00" "\00\00\00\00" "\60\01\00\00"
    "\24\01\00\00" "\50\01\00\00")
  (data (i32.const 320) "N1a1bIS_EE")
  (data (i32.const 336) "St9exception")
  (data (i32.const 352) "N10__cxxabiv121__vmi_class_type_infoE")
  (data (i32.const 976) "\00\01\00\00")
  (data (i32.const 1020) "\01\00\00\00" "\00++CGNLC")
  (data (i32.const 1056) "\20\04\00\00")
  (data (i32.const 2000) "\00\01\00\00")
  (data (i32.const 2044) "\20\04\00\00" "\01++CGNLC")

  (func $what (param i32) (result i32) (i32.const 336))
  (func $__cxa_throw (export "primary") (throw $__cpp_exception (i32.const 1024)))
  (func $_Z9dependentv (export "dependent") (throw $__cpp_exception (i32.const 2048)))
  (func $abort (export "aborts") (try (do (call $__cxa_throw)) (catch_all unreachable)))
  (func (export "other") (throw $other (f64.const 1) (ref.null extern)))
  (func (export "__cxa_begin_catch") (param i32) (result i32) (local.get 0))
  (func (export "__cxa_end_catch")))
