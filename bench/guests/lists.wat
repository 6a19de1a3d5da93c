;; lists LENGTH ROUNDS: sorts a list of boxed numbers by merging, and maps a closure over it, as a
;; functional language does. Nothing is ever changed, and objects live for all lengths of time.
(module
  (type $box (struct (field $number i32)))
  (type $list (struct (field $head anyref) (field $tail (ref null $list))))
  (rec
    (type $code (func (param (ref $closure) anyref) (result anyref)))
    (type $closure (sub (struct (field $code (ref $code))))))
  (type $scaler (sub final $closure (struct (field (ref $code)) (field $factor i32))))

  (import "workload" "number_argument" (func $number_argument (param i32) (result i32)))
  (import "workload" "next_random" (func $next_random (result i32)))
  (import "workload" "print" (func $print (param i32)))

  (elem declare func $scale)

  (func $unbox (param $item anyref) (result i32)
    (struct.get $box $number (ref.cast (ref $box) (local.get $item))))

  (func $scale (type $code) (param $self (ref $closure)) (param $item anyref) (result anyref)
    (struct.new $box
      (i32.mul (call $unbox (local.get $item))
               (struct.get $scaler $factor (ref.cast (ref $scaler) (local.get $self))))))

  (func $random_list (param $length i32) (param $tail (ref null $list)) (result (ref null $list))
    (if (i32.eqz (local.get $length)) (then (return (local.get $tail))))
    (return_call $random_list (i32.sub (local.get $length) (i32.const 1))
      (struct.new $list (struct.new $box (call $next_random)) (local.get $tail))))

  (func $reverse_onto (param $items (ref null $list)) (param $tail (ref null $list))
    (result (ref null $list))
    (if (ref.is_null (local.get $items)) (then (return (local.get $tail))))
    (return_call $reverse_onto (struct.get $list $tail (local.get $items))
      (struct.new $list (struct.get $list $head (local.get $items)) (local.get $tail))))

  (func $map_onto (param $closure (ref $closure)) (param $items (ref null $list))
    (param $tail (ref null $list)) (result (ref null $list))
    (if (ref.is_null (local.get $items)) (then (return (local.get $tail))))
    (return_call $map_onto (local.get $closure) (struct.get $list $tail (local.get $items))
      (struct.new $list
        (call_ref $code (local.get $closure) (struct.get $list $head (local.get $items))
          (struct.get $closure $code (local.get $closure)))
        (local.get $tail))))

  (func $merge (param $left (ref null $list)) (param $right (ref null $list))
    (param $reversed (ref null $list)) (result (ref null $list))
    (if (ref.is_null (local.get $left))
      (then (return_call $reverse_onto (local.get $reversed) (local.get $right))))
    (if (ref.is_null (local.get $right))
      (then (return_call $reverse_onto (local.get $reversed) (local.get $left))))
    (if (i32.le_u (call $unbox (struct.get $list $head (local.get $left)))
                  (call $unbox (struct.get $list $head (local.get $right))))
      (then
        (return_call $merge (struct.get $list $tail (local.get $left)) (local.get $right)
          (struct.new $list (struct.get $list $head (local.get $left)) (local.get $reversed)))))
    (return_call $merge (local.get $left) (struct.get $list $tail (local.get $right))
      (struct.new $list (struct.get $list $head (local.get $right)) (local.get $reversed))))

  (func $skip (param $count i32) (param $items (ref null $list)) (result (ref null $list))
    (if (i32.eqz (local.get $count)) (then (return (local.get $items))))
    (return_call $skip (i32.sub (local.get $count) (i32.const 1))
      (struct.get $list $tail (local.get $items))))

  ;; Of the first `count` items, of which there is at least one.
  (func $sort (param $count i32) (param $items (ref null $list)) (result (ref null $list))
    (local $half i32)
    (if (i32.eqz (local.tee $half (i32.shr_u (local.get $count) (i32.const 1))))
      (then (return (struct.new $list (struct.get $list $head (local.get $items)) (ref.null none)))))
    (return_call $merge
      (call $sort (local.get $half) (local.get $items))
      (call $sort (i32.sub (local.get $count) (local.get $half))
        (call $skip (local.get $half) (local.get $items)))
      (ref.null none)))

  (func (export "_start")
    (local $items (ref null $list)) (local $length i32) (local $rounds i32) (local $sum i32)
    (local.set $length (call $number_argument (i32.const 1)))
    (local.set $rounds (call $number_argument (i32.const 2)))
    (local.set $items (call $random_list (local.get $length) (ref.null none)))
    (loop $round
      (local.set $items (call $sort (local.get $length) (local.get $items)))
      (local.set $sum
        (i32.add (local.get $sum) (call $unbox (struct.get $list $head (local.get $items)))))
      (local.set $items
        (call $map_onto
          (struct.new $scaler (ref.func $scale) (i32.or (call $next_random) (i32.const 1)))
          (local.get $items) (ref.null none)))
      (local.set $rounds (i32.sub (local.get $rounds) (i32.const 1)))
      (br_if $round (i32.gt_s (local.get $rounds) (i32.const 0))))
    (call $print (local.get $sum))))
