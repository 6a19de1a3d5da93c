;; Exports that never return, and that catch whatever they can.
(module
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "env" "emscripten_out" (func $print (param i32)))
  (memory (export "memory") 1)
  (table 100000 funcref)
  (tag $error)
  ;; One buffer, of the text at 16.
  (data (i32.const 0) "\10\00\00\00" "\00\10\00\00")
  (data (i32.const 16) "text")

  (func $branch_out (param $depth i32)
    (br_if 0 (i32.eqz (local.get $depth)))
    (local.set $depth (i32.sub (local.get $depth) (i32.const 1)))
    (try (do (call $branch_out (local.get $depth))) (catch_all))
    (call $branch_out (local.get $depth)))

  (func (export "recurse")
    (call $branch_out (i32.const 100)))

  (func $circle
    (return_call $circle))

  (func (export "tail_call")
    (try (do (call $circle)) (catch_all)))

  (func (export "throw")
    (loop (try (do (throw $error)) (catch_all)) (br 0)))

  (func (export "fill")
    (drop (memory.grow (i32.const 65535)))
    (loop (try (do (memory.fill (i32.const 0) (i32.const 1) (i32.const -1))) (catch_all)) (br 0)))

  (func (export "copy_table")
    (loop (try (do (table.copy (i32.const 1) (i32.const 0) (i32.const 99999))) (catch_all)) (br 0)))

  (func (export "read")
    (loop
      (try (do (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 8))))
        (catch_all))
      (br 0)))

  (func (export "write")
    (loop
      (try (do (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))
        (catch_all))
      (br 0)))

  ;; This one returns: it is the printing of its result that can be stuck.
  (func (export "result") (result i32)
    (i32.const 1))

  (func (export "print")
    (loop (try (do (call $print (i32.const 16))) (catch_all)) (br 0))))
