;; Writes its arguments and then its variables, each ended by a zero byte.
(module
  (type $query (func (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "args_sizes_get" (func $args_sizes_get (type $query)))
  (import "wasi_snapshot_preview1" "args_get" (func $args_get (type $query)))
  (import "wasi_snapshot_preview1" "environ_sizes_get" (func $environ_sizes_get (type $query)))
  (import "wasi_snapshot_preview1" "environ_get" (func $environ_get (type $query)))
  (import "wasi_snapshot_preview1" "fd_write" (func $fd_write (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)

  ;; Two iovecs, for the texts at 0x1000 and 0x2000. The queries fill in their sizes.
  (data (i32.const 0) "\00\10\00\00" "size" "\00\20\00\00" "size")
  (global $unused i32 (i32.const 16))

  (func (export "_start")
    (drop (call $args_sizes_get (global.get $unused) (i32.const 4)))
    (drop (call $args_get (global.get $unused) (i32.const 0x1000)))
    (drop (call $environ_sizes_get (global.get $unused) (i32.const 12)))
    (drop (call $environ_get (global.get $unused) (i32.const 0x2000)))
    (drop (call $fd_write (i32.const 1) (i32.const 0) (i32.const 2) (global.get $unused)))))
