;; Long chains of tail calls run in constant stack: between instances, through tables, and while the
;; argument list grows and shrinks. With --tier=stress they also alternate between the tiers.
(module $wide
  (type $narrow (func (param i32 i64) (result i64)))
  (table (export "table") 1 funcref)
  ;; Has more integers and more floats than any machine passes in registers. Adds 1 + 2 + ... + 20
  ;; to the sum, and traps if two arguments have changed places.
  (func (export "wide")
    (param $count i32) (param $sum i64)
    (param $a i64) (param $b i64) (param $c i64) (param $d i64)
    (param $e i64) (param $f i64) (param $g i64) (param $h i64)
    (param $i f64) (param $j f64) (param $k f64) (param $l f64) (param $m f64)
    (param $n f64) (param $o f64) (param $p f64) (param $q f64) (param $r f64)
    (param $vector v128)
    (result i64)
    (if (i64.ne (i64.sub (local.get $h) (local.get $g)) (i64.const 1)) (then (unreachable)))
    (if (f64.ne (f64.sub (local.get $r) (local.get $q)) (f64.const 1)) (then (unreachable)))
    (if (i64.ne (i64x2.extract_lane 1 (local.get $vector)) (i64.const 20)) (then (unreachable)))
    (local.get $count)
    (local.get $sum)
    (i64.add (local.get $a)) (i64.add (local.get $b)) (i64.add (local.get $c))
    (i64.add (local.get $d)) (i64.add (local.get $e)) (i64.add (local.get $f))
    (i64.add (local.get $g)) (i64.add (local.get $h))
    (local.get $i)
    (f64.add (local.get $j)) (f64.add (local.get $k)) (f64.add (local.get $l))
    (f64.add (local.get $m)) (f64.add (local.get $n)) (f64.add (local.get $o))
    (f64.add (local.get $p)) (f64.add (local.get $q)) (f64.add (local.get $r))
    (i64.add (i64.trunc_f64_s))
    (i64.add (i64x2.extract_lane 0 (local.get $vector)))
    (i64.add (i64x2.extract_lane 1 (local.get $vector)))
    (return_call_indirect (type $narrow) (i32.const 0))))
(register "wide" $wide)

(module
  (import "wide" "table" (table 1 funcref))
  (import "wide" "wide"
    (func $wide
      (param i32 i64 i64 i64 i64 i64 i64 i64 i64 i64)
      (param f64 f64 f64 f64 f64 f64 f64 f64 f64 f64 v128)
      (result i64)))
  (tag $finished (param i64))
  (global $count (mut i32) (i32.const 0))
  (global $sum (mut i64) (i64.const 0))
  (global $ends_by_throwing (mut i32) (i32.const 0))
  (elem (i32.const 0) $narrow)

  ;; One round is $narrow, $empty, $middling and $wide: four tail calls.
  (func $narrow (export "rounds") (param $count i32) (param $sum i64) (result i64)
    (if (i32.eqz (local.get $count))
      (then
        (if (global.get $ends_by_throwing) (then (throw $finished (local.get $sum))))
        (return (local.get $sum))))
    (global.set $count (i32.sub (local.get $count) (i32.const 1)))
    (global.set $sum (local.get $sum))
    (return_call $empty))
  (func $empty (result i64)
    (return_call $middling
      (i64.const 8) (i64.const 7) (i64.const 6) (i64.const 5)
      (i64.const 4) (i64.const 3) (i64.const 2) (i64.const 1) (f64.const 18)))
  (func $middling (param i64 i64 i64 i64 i64 i64 i64 i64 f64) (result i64)
    (return_call $wide
      (global.get $count) (global.get $sum)
      (local.get 7) (local.get 6) (local.get 5) (local.get 4)
      (local.get 3) (local.get 2) (local.get 1) (local.get 0)
      (f64.const 9) (f64.const 10) (f64.const 11) (f64.const 12) (f64.const 13)
      (f64.const 14) (f64.const 15) (f64.const 16) (f64.const 17) (local.get 8)
      (v128.const i64x2 19 20)))

  ;; The caller's operands and locals are where it left them, however the chain ends.
  (func (export "under_a_caller") (param $count i32) (param $kept i64) (result i64 i64 i64)
    (i64.mul (local.get $kept) (i64.const 3))
    (call $narrow (local.get $count) (i64.const 0))
    (local.get $kept))
  (func (export "under_a_handler") (param $count i32) (param $kept i64) (result i64 i64 i64)
    (global.set $ends_by_throwing (i32.const 1))
    (i64.mul (local.get $kept) (i64.const 3))
    (try (result i64)
      (do (drop (call $narrow (local.get $count) (i64.const 0))) (i64.const -1))
      (catch $finished))
    (global.set $ends_by_throwing (i32.const 0))
    (local.get $kept)))

(assert_return (invoke "rounds" (i32.const 1) (i64.const 0)) (i64.const 210))
(assert_return (invoke "rounds" (i32.const 1_000_000) (i64.const 0)) (i64.const 210_000_000))
(assert_return (invoke "under_a_caller" (i32.const 250_000) (i64.const 5))
  (i64.const 15) (i64.const 52_500_000) (i64.const 5))
(assert_return (invoke "under_a_handler" (i32.const 250_000) (i64.const 7))
  (i64.const 21) (i64.const 52_500_000) (i64.const 7))
