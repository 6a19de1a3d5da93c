;; Where the compiler joins several instructions into one, the result must be that of the parts.
(module
  (memory 1)
  (data (i32.const 0) "\01\02\03\04\05\06\07\08\09\0a\0b\0c\0d\0e\0f\10\11\12\13\14\15\16\17\18")

  (func (export "one load, compared for two uses") (result i32) (local $is_small i32)
    (local.set $is_small (i32.lt_u (i32.load8_u (i32.const 1)) (i32.const 5)))
    (i32.add (select (i32.const 10) (i32.const 20) (local.get $is_small)) (local.get $is_small)))

  (func (export "a store between a load and its use") (result i32)
    (i32.store (i32.const 100) (i32.const 5))
    (i32.load (i32.const 100))
    (i32.store (i32.const 100) (i32.const 6))
    (i32.add (i32.const 1)))

  (func (export "a load, then a division") (param $address i32) (param $divisor i32) (result i32)
    (i32.add (i32.load (local.get $address)) (i32.div_u (i32.const 1) (local.get $divisor))))

  (func (export "a byte updated in place") (result i32)
    (i32.store (i32.const 104) (i32.const 0x1ff))
    (i32.store8 (i32.const 104) (i32.add (i32.load8_u (i32.const 104)) (i32.const 0x103)))
    (i32.load (i32.const 104)))

  (func (export "a sum that wraps") (param i32) (result i32)
    (i32.load8_u (i32.add (local.get 0) (i32.const 4))))
  (func (export "a shift that wraps") (param i32) (result i32)
    (i32.load8_u (i32.shl (i32.shr_u (local.get 0) (i32.const 1)) (i32.const 2))))
  (func (export "an index that cannot wrap") (param i32) (result i32)
    (i32.load8_u
      (i32.add (i32.shl (i32.and (local.get 0) (i32.const 3)) (i32.const 2)) (i32.const 2))))

  (func (export "the lesser, or else the second") (param f64 f64) (result f64)
    (select (local.get 0) (local.get 1) (f64.lt (local.get 0) (local.get 1))))

  (func (export "copy 20") (param $to i32) (param $from i32)
    (memory.copy (local.get $to) (local.get $from) (i32.const 20)))
  (func (export "fill 20") (param $to i32) (param $byte i32)
    (memory.fill (local.get $to) (local.get $byte) (i32.const 20)))
  (func (export "load") (param i32) (result i64) (i64.load (local.get 0))))

(assert_return (invoke "one load, compared for two uses") (i32.const 11))
(assert_return (invoke "a store between a load and its use") (i32.const 6))
(assert_trap (invoke "a load, then a division" (i32.const -1) (i32.const 0))
  "out of bounds memory access")
(assert_return (invoke "a byte updated in place") (i32.const 0x102))
(assert_return (invoke "a sum that wraps" (i32.const -2)) (i32.const 3))
(assert_return (invoke "a shift that wraps" (i32.const 0x80000002)) (i32.const 5))
(assert_return (invoke "an index that cannot wrap" (i32.const -1)) (i32.const 15))
(assert_return (invoke "the lesser, or else the second" (f64.const 1) (f64.const 2)) (f64.const 1))
(assert_return (invoke "the lesser, or else the second" (f64.const nan) (f64.const 2)) (f64.const 2))

(invoke "copy 20" (i32.const 1) (i32.const 0))
(assert_return (invoke "load" (i32.const 0)) (i64.const 0x0706050403020101))
(assert_return (invoke "load" (i32.const 16)) (i64.const 0x1817161413121110))
(assert_trap (invoke "copy 20" (i32.const 65517) (i32.const 0)) "out of bounds memory access")
(assert_trap (invoke "fill 20" (i32.const 65517) (i32.const 1)) "out of bounds memory access")
(assert_return (invoke "load" (i32.const 65517)) (i64.const 0))
(assert_return (invoke "load" (i32.const 65528)) (i64.const 0))
(invoke "fill 20" (i32.const 65516) (i32.const 0x1ab))
(assert_return (invoke "load" (i32.const 65512)) (i64.const 0xabababab00000000))
(assert_return (invoke "load" (i32.const 65528)) (i64.const 0xabababababababab))

;; A relaxed instruction has one answer in both tiers.
(module
  (func (export "nmadd") (param f32) (result i32)
    (i32x4.extract_lane 0
      (f32x4.relaxed_nmadd
        (f32x4.splat (local.get 0)) (v128.const f32x4 1 1 1 1) (v128.const f32x4 0 0 0 0)))))
(assert_return (invoke "nmadd" (f32.const nan:0x400001)) (i32.const 0x7fc00001))
