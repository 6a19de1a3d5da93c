(module
  (import "wasm:js-string" "length" (func $length (param externref) (result i32)))
  (import "wasm:js-string" "charCodeAt" (func $code (param externref i32) (result i32)))
  (import "constants" "héllo" (global $greeting externref))
  (export "length" (func $length))
  (func (export "code") (param i32) (result i32)
    (call $code (global.get $greeting) (local.get 0))))
