;; Names that only the script explains.
(module
  (import "a" "a" (func $invoke (param i32)))
  (import "a" "b" (func $jump))
  (import "a" "c" (func (param i32) (result i32)))
  (memory (export "d") 1)
  (table (export "e") funcref (elem $jump))
  (func (export "f"))
  (func (export "g") (param i32 i32))
  (func (export "h") (param i32 i32) (result i32) (call $invoke (i32.const 0)) (i32.const 0)))
