(module
  (import "host" "memory" (memory 1 2 shared))
  (func (export "add") (param $count i32)
    (loop $again
      (drop (i32.atomic.rmw.add (i32.const 0) (i32.const 1)))
      (br_if $again (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))
  (func (export "wait") (result i32)
    (memory.atomic.wait32 (i32.const 4) (i32.const 0) (i64.const -1))))
