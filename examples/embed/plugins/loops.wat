(module
  (func (export "transform") (param $input i32) (result i32)
    (loop $forever (br $forever))
    (local.get $input)))
