(module
  (type $takes_double (func (param f64)))
  (memory 1)
  (table funcref (elem $load))

  (func $load (export "load") (param $address i32) (result i32)
    (i32.load offset=4 (local.get $address)))

  (func (export "fill") (param $address i32) (param $size i32)
    (memory.fill (local.get $address) (i32.const 0) (local.get $size)))

  (func $misuse (param $index i32)
    (call_indirect (type $takes_double) (f64.const 1) (local.get $index)))
  (func $miscall (export "miscall")
    (call $misuse (i32.const 0)))

  ;; With 0 it goes on for 2^64 rounds. Its name must stay text in a profile.
  (func $spin\<b> (param $rounds i64)
    (loop $again
      (br_if $again
        (i64.ne (local.tee $rounds (i64.sub (local.get $rounds) (i64.const 1))) (i64.const 0)))))
  (func $busy (export "busy") (param $rounds i64)
    (call $spin\<b> (local.get $rounds))))
