(module
  (tag $refused (param i32))
  (func (export "transform") (param $input i32) (result i32)
    (throw $refused (local.get $input))))
