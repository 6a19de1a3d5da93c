(module
  (func (export "transform") (param $input i32) (result i32)
    (i32.mul (local.get $input) (i32.const 2))))
