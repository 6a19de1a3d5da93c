(module
  (import "host" "now" (func $now (result f64)))
  (import "host" "between" (func $between))
  (func (export "now") (result f64) (call $now))
  (func (export "twice") (result f64 f64) (call $now) (call $between) (call $now)))
