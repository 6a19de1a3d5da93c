;; The frame passes the check at the entry, and the loop's check then finds it below the limit.
(module
  (memory 1)
  (func $descend (result i64) (local $round i32)
    (loop $twice
      (i32.store (i32.const 0) (local.get $round))
      (br_if $twice (i32.lt_u (local.tee $round (i32.add (local.get $round) (i32.const 1))) (i32.const 2))))
    (i64.load (i32.const 8)) (i64.load (i32.const 16)) (i64.load (i32.const 24)) (i64.load (i32.const 32))
    (i64.load (i32.const 40)) (i64.load (i32.const 48)) (i64.load (i32.const 56)) (i64.load (i32.const 64))
    (i64.load (i32.const 72)) (i64.load (i32.const 80)) (i64.load (i32.const 88)) (i64.load (i32.const 96))
    (call $descend)
    i64.xor i64.xor i64.xor i64.xor i64.xor i64.xor i64.xor i64.xor i64.xor i64.xor i64.xor i64.xor)
  (func (export "_start") (drop (call $descend))))
