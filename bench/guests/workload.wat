;; What workload.h is to the C guests. It is merged into each guest that is written in WAT.
(module
  (import "wasi_snapshot_preview1" "args_get" (func $args_get (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write"
    (func $fd_write (param i32 i32 i32 i32) (result i32)))

  ;; 0: an iovec of the 9 bytes at 16. 8: bytes written. 32: argv. 256: the arguments' text.
  (memory (export "memory") 1)
  (data (i32.const 0) "\10\00\00\00\09\00\00\00")
  (data (i32.const 16) "00000000\n")

  (global $random (mut i32) (i32.const 1))

  (func (export "number_argument") (param $index i32) (result i32)
    (local $cursor i32) (local $letter i32) (local $value i32)
    (drop (call $args_get (i32.const 32) (i32.const 256)))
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
  (func (export "print") (param $value i32)
    (local $place i32)
    (local.set $place (i32.const 8))
    (loop $digits
      (local.set $place (i32.sub (local.get $place) (i32.const 1)))
      (i32.store8 offset=16 (local.get $place)
        (i32.add (i32.const 48) (i32.rem_u (local.get $value) (i32.const 10))))
      (local.set $value (i32.div_u (local.get $value) (i32.const 10)))
      (br_if $digits (local.get $place)))
    (drop (call $fd_write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))

  ;; Marsaglia's xorshift32.
  (func (export "next_random") (result i32)
    (local $bits i32)
    (local.set $bits (global.get $random))
    (local.set $bits (i32.xor (local.get $bits) (i32.shl (local.get $bits) (i32.const 13))))
    (local.set $bits (i32.xor (local.get $bits) (i32.shr_u (local.get $bits) (i32.const 17))))
    (global.set $random (i32.xor (local.get $bits) (i32.shl (local.get $bits) (i32.const 5))))
    (global.get $random)))
