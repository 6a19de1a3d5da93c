;; Vectors as payloads, and in locals and operands that are live across handlers.
(module
  (tag $mixed (param i32 v128 f64 v128))
  (tag $plain)
  (global $kept (mut exnref) (ref.null exn))

  (func $throw_mixed (param $vector v128)
    (throw $mixed
      (i32.const 7) (local.get $vector) (f64.const 2.5) (v128.not (local.get $vector))))
  ;; Throws and catches other vectors, which disturbs whatever was not saved.
  (func $disturb
    (try (do (call $throw_mixed (v128.const i64x2 -3 -4))) (catch_all)))
  (func $throw_if (param $condition i32)
    (call $disturb)
    (if (local.get $condition) (then (throw $plain))))

  (func (export "legacy") (param v128) (result i32 v128 f64 v128)
    (try (result i32 v128 f64 v128)
      (do (call $throw_mixed (local.get 0)) (unreachable))
      (catch $mixed)))
  (func (export "rethrown") (param v128) (result i32 v128 f64 v128)
    (try (result i32 v128 f64 v128)
      (do
        (try (do (call $throw_mixed (local.get 0))) (catch_all (call $disturb) (rethrow 0)))
        (unreachable))
      (catch $mixed)))
  (func (export "keep") (param v128)
    (global.set $kept
      (block $caught (result exnref)
        (try_table (catch_all_ref $caught) (call $throw_mixed (local.get 0)))
        (unreachable))))
  (func (export "throw_kept") (result i32 v128 f64 v128)
    (call $disturb)
    (try_table (catch $mixed 0) (throw_ref (global.get $kept)))
    (unreachable))

  ;; The handler sees the local as it was at the call that threw, and the operand under the block.
  (func (export "live") (param $thrower i32) (param $vector v128) (result v128 v128)
    (i64x2.neg (local.get $vector))
    (block $caught
      (try_table (catch $plain $caught)
        (call $throw_if (i32.eq (local.get $thrower) (i32.const 0)))
        (local.set $vector (i64x2.add (local.get $vector) (v128.const i64x2 10 100)))
        (call $throw_if (i32.eq (local.get $thrower) (i32.const 1)))
        (local.set $vector (i64x2.shl (local.get $vector) (i32.const 1)))
        (call $throw_if (i32.eq (local.get $thrower) (i32.const 2)))
        (local.set $vector (v128.const i64x2 0 0))))
    (local.get $vector))

  ;; Long enough for the tier to change while a vector is being summed.
  (func (export "sum") (param $count i32) (result v128)
    (local $sum v128)
    (local $caught v128)
    (loop $again
      (try
        (do (call $throw_mixed (i32x4.splat (local.get $count))))
        (catch $mixed
          (drop) (drop) (local.set $caught) (drop)
          (local.set $sum
            (i32x4.add (local.get $sum)
              (i32x4.mul (local.get $caught) (v128.const i32x4 1 2 0 -1))))))
      (br_if $again (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))
    (local.get $sum)))

(assert_return (invoke "legacy" (v128.const i64x2 1 2))
  (i32.const 7) (v128.const i64x2 1 2) (f64.const 2.5) (v128.const i64x2 -2 -3))
(assert_return (invoke "rethrown" (v128.const i64x2 5 6))
  (i32.const 7) (v128.const i64x2 5 6) (f64.const 2.5) (v128.const i64x2 -6 -7))
(invoke "keep" (v128.const i64x2 8 9))
(assert_return (invoke "sum" (i32.const 40_000))
  (v128.const i32x4 800_020_000 1_600_040_000 0 -800_020_000))
(assert_return (invoke "throw_kept")
  (i32.const 7) (v128.const i64x2 8 9) (f64.const 2.5) (v128.const i64x2 -9 -10))
(assert_return (invoke "live" (i32.const 0) (v128.const i64x2 1 2))
  (v128.const i64x2 -1 -2) (v128.const i64x2 1 2))
(assert_return (invoke "live" (i32.const 1) (v128.const i64x2 1 2))
  (v128.const i64x2 -1 -2) (v128.const i64x2 11 102))
(assert_return (invoke "live" (i32.const 2) (v128.const i64x2 1 2))
  (v128.const i64x2 -1 -2) (v128.const i64x2 22 204))
(assert_return (invoke "live" (i32.const 3) (v128.const i64x2 1 2))
  (v128.const i64x2 -1 -2) (v128.const i64x2 0 0))
