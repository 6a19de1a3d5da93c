(module
  (import "host" "wait" (func $wait (param i32) (result i32)))
  (import "host" "call" (func $call))

  (func (export "sum") (param i32) (result i32)
    (i32.add (call $wait (local.get 0)) (call $wait (i32.const 100))))
  (func (export "lenient") (param i32) (result i32)
    (block $caught
      (try_table (catch_all $caught) (return (call $wait (local.get 0)))))
    (i32.const -1))
  (func (export "later") (drop (call $wait (i32.const 0))) (call $call))
  (func (export "trap") (drop (call $wait (i32.const 0))) (unreachable)))
