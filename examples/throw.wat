;; Throws an exception through two frames, cleans up on the way and catches it:
;;
;;   scripts/run examples/throw.wat
;;   scripts/run --trace-unwind examples/throw.wat
;;
;; It is written in the legacy encoding (try, catch, rethrow), which every wabt can parse.
(module
  (import "wasi_snapshot_preview1" "fd_write"
    (func $fd_write (param i32 i32 i32 i32) (result i32)))

  ;; The payload is a message: its address and its length.
  (tag $error (param i32 i32))

  (memory (export "memory") 1)
  (data (i32.const 16) "dividing 1 by 0\n")
  (data (i32.const 48) "cleaning up\n")
  (data (i32.const 80) "caught: ")
  (data (i32.const 112) "division by zero\n")

  (func $print (param $address i32) (param $length i32)
    (i32.store (i32.const 0) (local.get $address))
    (i32.store (i32.const 4) (local.get $length))
    (drop (call $fd_write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))

  (func $divide (param $dividend i32) (param $divisor i32) (result i32)
    (if (i32.eqz (local.get $divisor))
      (then (throw $error (i32.const 112) (i32.const 17))))
    (i32.div_s (local.get $dividend) (local.get $divisor)))

  (func $work
    (call $print (i32.const 16) (i32.const 16))
    (try
      (do
        (drop (call $divide (i32.const 1) (i32.const 0))))
      (catch_all
        (call $print (i32.const 48) (i32.const 12))
        (rethrow 0))))

  (func $main (export "_start")
    (try
      (do
        (call $work))
      (catch $error
        (call $print (i32.const 80) (i32.const 8))
        ;; The payload is still on the operand stack.
        (call $print)))))
