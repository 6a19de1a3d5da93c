;; trees DEPTH ROUNDS: keeps one binary tree of that depth alive, and in each round builds, counts
;; and drops a tree of 8191 nodes and an array. Peak memory should follow DEPTH, not ROUNDS.
(module
  (type $node (struct (field $left (ref null $node)) (field $right (ref null $node))))
  (type $numbers (array (mut i32)))

  (import "wasi_snapshot_preview1" "args_get" (func $args_get (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write"
    (func $fd_write (param i32 i32 i32 i32) (result i32)))

  ;; 0: an iovec of the 9 bytes at 16. 8: bytes written. 32: argv. 256: the arguments' text.
  (memory (export "memory") 1)
  (data (i32.const 0) "\10\00\00\00\09\00\00\00")
  (data (i32.const 16) "00000000\n")

  (func $number_argument (param $index i32) (result i32)
    (local $cursor i32) (local $letter i32) (local $value i32)
    (local.set $cursor (i32.load offset=32 (i32.mul (local.get $index) (i32.const 4))))
    (loop $digits
      (if (local.tee $letter (i32.load8_u (local.get $cursor)))
        (then
          (local.set $value
            (i32.add (i32.mul (local.get $value) (i32.const 10))
                     (i32.sub (local.get $letter) (i32.const 48))))
          (local.set $cursor (i32.add (local.get $cursor) (i32.const 1)))
          (br $digits))))
    (local.get $value))

  ;; Prints the last eight decimal digits.
  (func $print (param $value i32)
    (local $place i32)
    (local.set $place (i32.const 8))
    (loop $digits
      (local.set $place (i32.sub (local.get $place) (i32.const 1)))
      (i32.store8 offset=16 (local.get $place)
        (i32.add (i32.const 48) (i32.rem_u (local.get $value) (i32.const 10))))
      (local.set $value (i32.div_u (local.get $value) (i32.const 10)))
      (br_if $digits (local.get $place)))
    (drop (call $fd_write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))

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
    (drop (call $args_get (i32.const 32) (i32.const 256)))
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
