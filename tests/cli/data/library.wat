;; A reactor with an export for each way that a call can end.
(module
  (import "wasi_snapshot_preview1" "proc_exit" (func $proc_exit (param i32)))
  (import "wasi_snapshot_preview1" "poll_oneoff"
    (func $poll_oneoff (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (tag $error (param i32))
  (global $initializations (mut i32) (i32.const 0))

  (func (export "_initialize")
    (if (global.get $initializations) (then unreachable))
    (global.set $initializations (i32.const 1)))

  (func (export "initializations") (result i32)
    (global.get $initializations))

  (func (export "echo") (param i32 i64 f32 f64 v128 externref)
    (result i32 i64 f32 f64 v128 externref)
    (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 4) (local.get 5))

  (func (export "exit") (param i32)
    (call $proc_exit (local.get 0)))

  (func $_Z8quotienti (param i32) (result i32)
    (i32.div_s (i32.const 100) (local.get 0)))

  (func $divide (export "divide") (param i32) (result i32)
    (call $_Z8quotienti (local.get 0)))

  (func $throw (export "throw") (param i32) (result i32)
    (throw $error (local.get 0)))

  (func $recover (export "recover") (result i32)
    (try (result i32)
      (do (call $throw (i32.const 9)))
      (catch $error)))

  ;; Recurses as deep as its argument.
  (func $count (export "count") (param i32) (result i32)
    (if (result i32) (local.get 0)
      (then (i32.add (call $count (i32.sub (local.get 0) (i32.const 1))) (i32.const 1)))
      (else (i32.const 0))))

  (func (export "grow") (param i32) (result i32)
    (memory.grow (local.get 0)))

  (func $spin (export "spin")
    (loop $forever (br $forever)))

  (func (export "spin_throwing")
    (loop $forever
      (try (do (drop (call $throw (i32.const 0)))) (catch_all))
      (br $forever)))

  (func (export "spin_guarded")
    (try (do (call $spin)) (catch_all)))

  ;; One subscription at 0: an hour on the monotonic clock.
  (func (export "sleep")
    (i32.store (i32.const 16) (i32.const 1))
    (i64.store (i32.const 24) (i64.const 3_600_000_000_000))
    (drop (call $poll_oneoff (i32.const 0) (i32.const 64) (i32.const 1) (i32.const 128)))))
