;; With --tier=stress a loop is entered from the interpreter at every other header, so calling each
;; function several times enters each of its loops with values on the stack, in arms and in handlers.
(module
  (tag $error (param i32))

  ;; 1000 + 3 * (100 + 4 * (10 + 5))
  (func (export "operands below nested loops") (result i32)
    (local $i i32) (local $j i32) (local $k i32)
    (i32.const 1000)
    (loop $outer (param i32) (result i32)
      (local.set $j (i32.const 0))
      (i32.const 100)
      (loop $middle (param i32) (result i32)
        (local.set $k (i32.const 0))
        (i32.const 10)
        (loop $inner
          (br_if $inner
            (i32.lt_u (local.tee $k (i32.add (local.get $k) (i32.const 1))) (i32.const 5))))
        (i32.add (local.get $k))
        (i32.add)
        (br_if $middle
          (i32.lt_u (local.tee $j (i32.add (local.get $j) (i32.const 1))) (i32.const 4))))
      (i32.add)
      (br_if $outer
        (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 3)))))

  ;; Only one arm loops, but both use what lies below the `if`.
  (func (export "a loop in one arm") (param $count i32) (result f64 i64)
    (f64.const 2.5)
    (v128.const i64x2 7 9)
    (if (local.get $count)
      (then
        (loop $again
          (br_if $again (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))))
    (i64x2.extract_lane 1))

  ;; Both arms are open while the loop runs, and the outer one's exception is rethrown.
  (func (export "a loop in two catch arms") (result i32) (local $count i32)
    (try (result i32)
      (do
        (try (do (throw $error (i32.const 30)))
          (catch_all
            (try (do (throw $error (i32.const 20)))
              (catch_all
                (loop $again
                  (local.set $count (i32.add (local.get $count) (i32.const 1)))
                  (br_if $again (i32.lt_u (local.get $count) (i32.const 4))))
                (if (i32.eqz (local.get $count)) (then (rethrow 1)))
                (rethrow 1)))))
        (i32.const 0))
      (catch $error (i32.add (local.get $count))))))

(assert_return (invoke "operands below nested loops") (i32.const 1480))
(assert_return (invoke "operands below nested loops") (i32.const 1480))
(assert_return (invoke "operands below nested loops") (i32.const 1480))
(assert_return (invoke "operands below nested loops") (i32.const 1480))
(assert_return (invoke "a loop in one arm" (i32.const 3)) (f64.const 2.5) (i64.const 9))
(assert_return (invoke "a loop in one arm" (i32.const 3)) (f64.const 2.5) (i64.const 9))
(assert_return (invoke "a loop in one arm" (i32.const 0)) (f64.const 2.5) (i64.const 9))
(assert_return (invoke "a loop in two catch arms") (i32.const 34))
(assert_return (invoke "a loop in two catch arms") (i32.const 34))
