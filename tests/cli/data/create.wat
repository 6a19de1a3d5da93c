;; Creates the directory "made" in the first directory granted, and exits with 1 if it cannot.
(module
  (import "wasi_snapshot_preview1" "path_create_directory"
    (func $path_create_directory (param i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $proc_exit (param i32)))
  (memory (export "memory") 1)
  (data (i32.const 0) "made")

  (func (export "_start")
    (if (call $path_create_directory (i32.const 3) (i32.const 0) (i32.const 4))
      (then (call $proc_exit (i32.const 1))))))
