;; Loads that look repeated, sums that look safe and values that look invariant, but are not. The
;; passes that could be fooled run in the `profiled` test of this script.

(module
  (memory 1 2)
  (global $g (mut i32) (i32.const 0))

  (func (export "overlap") (param $p i32) (result i32)
    (i32.store (local.get $p) (i32.const 0x11223344))
    (i32.store8 offset=1 (i32.add (local.get $p) (i32.const 2)) (i32.const 0xff))
    (i32.load (local.get $p)))
  (func (export "alias") (param $p i32) (param $q i32) (result i32)
    (i32.store (local.get $p) (i32.const 1))
    (i32.store (local.get $q) (i32.const 2))
    (i32.load (local.get $p)))
  (func (export "narrow") (param $p i32) (param $v i32) (result i32 i32 i64)
    (i32.store8 (local.get $p) (local.get $v))
    (i32.load8_u (local.get $p))
    (i32.load8_s (local.get $p))
    (i32.store offset=8 (local.get $p) (local.get $v))
    (i64.load32_s offset=8 (local.get $p)))
  (func (export "one arm") (param $p i32) (param $writes i32) (result i32)
    (i32.store (local.get $p) (i32.const 1))
    (if (local.get $writes) (then (i32.store (local.get $p) (i32.const 2))))
    (i32.load (local.get $p)))

  ;; The same address in 32 bits, which the second access reaches from beyond 4 GiB if $p is 0.
  (func (export "wrapped") (param $p i32) (result i32)
    (i32.store (local.get $p) (i32.const 5))
    (i32.load offset=4 (i32.sub (local.get $p) (i32.const 4))))
  (func (export "before") (param $p i32) (result i32)
    (drop (i32.load (i32.add (local.get $p) (i32.const 8))))
    (i32.load (i32.add (local.get $p) (i32.const 4))))
  (func (export "unproved") (param $p i32) (param $checks i32) (result i32)
    (if (local.get $checks) (then (drop (i32.load (local.get $p)))))
    (i32.load (i32.add (local.get $p) (i32.const 8))))

  (func (export "global in loop") (param $n i32) (result i32) (local $sum i32)
    (loop $next
      (local.set $sum (i32.add (local.get $sum) (global.get $g)))
      (global.set $g (local.get $n))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $sum))
  (func (export "guarded division") (param $n i32) (param $d i32) (result i32) (local $sum i32)
    (loop $next
      (if (local.get $d)
        (then (local.set $sum (i32.add (local.get $sum) (i32.div_u (i32.const 8) (local.get $d))))))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $sum)))

(assert_return (invoke "overlap" (i32.const 16)) (i32.const 0xff223344))
(assert_return (invoke "alias" (i32.const 16) (i32.const 16)) (i32.const 2))
(assert_return (invoke "alias" (i32.const 16) (i32.const 20)) (i32.const 1))
(assert_return (invoke "narrow" (i32.const 16) (i32.const -2)) (i32.const 254) (i32.const -2) (i64.const -2))
(assert_return (invoke "one arm" (i32.const 16) (i32.const 0)) (i32.const 1))
(assert_return (invoke "one arm" (i32.const 16) (i32.const 1)) (i32.const 2))
(assert_return (invoke "wrapped" (i32.const 4)) (i32.const 5))
(assert_trap (invoke "wrapped" (i32.const 0)) "out of bounds memory access")
(assert_return (invoke "before" (i32.const 0)) (i32.const 5))
(assert_trap (invoke "before" (i32.const -8)) "out of bounds memory access")
(assert_return (invoke "unproved" (i32.const -4) (i32.const 0)) (i32.const 5))
(assert_trap (invoke "unproved" (i32.const -4) (i32.const 1)) "out of bounds memory access")
(assert_return (invoke "global in loop" (i32.const 4)) (i32.const 9))
(assert_return (invoke "guarded division" (i32.const 3) (i32.const 0)) (i32.const 0))
(assert_return (invoke "guarded division" (i32.const 3) (i32.const 2)) (i32.const 12))

;; Two memories, and two globals, that are one.
(module $owner
  (memory (export "memory") 1)
  (global (export "global") (mut i32) (i32.const 0)))
(register "owner" $owner)
(module
  (import "owner" "memory" (memory $first 1))
  (import "owner" "memory" (memory $second 1))
  (import "owner" "global" (global $first (mut i32)))
  (import "owner" "global" (global $second (mut i32)))
  (func (export "twice imported") (param $p i32) (result i32 i32)
    (i32.store $first (local.get $p) (i32.const 1))
    (i32.store $second (local.get $p) (i32.const 2))
    (i32.load $first (local.get $p))
    (global.set $first (i32.const 3))
    (global.set $second (i32.const 4))
    (global.get $first)))
(assert_return (invoke "twice imported" (i32.const 0)) (i32.const 2) (i32.const 4))

;; A bound that changes within the loop.
(module
  (memory i64 0)
  (func (export "growing") (param $pages i64) (result i64) (local $p i64)
    (loop $next
      (drop (memory.grow (i64.const 1)))
      (i64.store (local.get $p) (local.get $p))
      (local.set $p (i64.add (local.get $p) (i64.const 0x10000)))
      (br_if $next (i64.lt_u (memory.size) (local.get $pages))))
    (i64.load (i64.const 0x20000))))
(assert_return (invoke "growing" (i64.const 3)) (i64.const 0x20000))
