;; trees DEPTH ROUNDS: keeps one binary tree of that depth alive, and in each round builds, counts
;; and drops a tree of 8191 nodes and an array. Peak memory should follow DEPTH, not ROUNDS.
(module
  (type $node (struct (field $left (ref null $node)) (field $right (ref null $node))))
  (type $numbers (array (mut i32)))

  (import "workload" "number_argument" (func $number_argument (param i32) (result i32)))
  (import "workload" "print" (func $print (param i32)))

  (func $grow (param $depth i32) (result (ref $node))
    (if (result (ref $node)) (local.get $depth)
      (then
        (struct.new $node
          (call $grow (i32.sub (local.get $depth) (i32.const 1)))
          (call $grow (i32.sub (local.get $depth) (i32.const 1)))))
      (else (struct.new_default $node))))

  (func $count (param $tree (ref null $node)) (result i32)
    (if (result i32) (ref.is_null (local.get $tree))
      (then (i32.const 0))
      (else
        (i32.add (i32.const 1)
          (i32.add (call $count (struct.get $node $left (local.get $tree)))
                   (call $count (struct.get $node $right (local.get $tree))))))))

  (func (export "_start")
    (local $kept (ref null $node)) (local $scratch (ref null $numbers))
    (local $rounds i32) (local $sum i32)
    (local.set $kept (call $grow (call $number_argument (i32.const 1))))
    (local.set $rounds (call $number_argument (i32.const 2)))
    (loop $round
      (local.set $scratch (array.new $numbers (local.get $rounds) (i32.const 4096)))
      (local.set $sum (i32.add (local.get $sum) (call $count (call $grow (i32.const 12)))))
      (local.set $sum
        (i32.add (local.get $sum) (array.get $numbers (local.get $scratch) (i32.const 4095))))
      (local.set $rounds (i32.sub (local.get $rounds) (i32.const 1)))
      (br_if $round (i32.gt_s (local.get $rounds) (i32.const 0))))
    (call $print (i32.add (local.get $sum) (call $count (local.get $kept))))))
