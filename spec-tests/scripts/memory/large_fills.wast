;; A large fill with zeros skips the pages that have none but zeros, or have never been touched.
(module
  (memory 320)
  (func (export "fill") (param i32 i32 i32) (memory.fill (local.get 0) (local.get 1) (local.get 2)))
  (func (export "store") (param i32) (i32.store8 (local.get 0) (i32.const 1)))
  (func (export "load") (param i32) (result i32) (i32.load8_u (local.get 0)))
  (func (export "sum") (result i32) (local $at i32) (local $sum i32)
    (loop $next
      (local.set $sum (i32.add (local.get $sum)
        (i32.wrap_i64 (i64.popcnt (i64.load (local.get $at))))))
      (local.set $at (i32.add (local.get $at) (i32.const 8)))
      (br_if $next (i32.lt_u (local.get $at) (i32.const 0x1400000))))
    (local.get $sum)))

;; A byte on each side of both ends, and a few lone ones between.
(invoke "store" (i32.const 0x1002))
(invoke "store" (i32.const 0x1003))
(invoke "store" (i32.const 0x5fffff))
(invoke "store" (i32.const 0x900000))
(invoke "store" (i32.const 0x1301004))
(invoke "store" (i32.const 0x1301005))
(invoke "fill" (i32.const 0x1003) (i32.const 0) (i32.const 0x1300002))
(assert_return (invoke "sum") (i32.const 2))
(assert_return (invoke "load" (i32.const 0x1002)) (i32.const 1))
(assert_return (invoke "load" (i32.const 0x1301005)) (i32.const 1))

;; Only the low byte of the value counts.
(invoke "fill" (i32.const 0) (i32.const 0x101) (i32.const 0x1400000))
(assert_return (invoke "sum") (i32.const 0x1400000))
(invoke "fill" (i32.const 1) (i32.const 0x100) (i32.const 0x13ffffe))
(assert_return (invoke "sum") (i32.const 2))

(assert_trap (invoke "fill" (i32.const 0) (i32.const 0) (i32.const 0x1400001)) "out of bounds")
(assert_return (invoke "sum") (i32.const 2))
