;; 128-bit products that are put together from 32-bit halves, which the compiler turns into one
;; multiplication, and sums that only look like them. Each form is run on all pairs of 16 numbers,
;; and gives a checksum of its results.
(module
  (type $form (func (param i64 i64) (result i64)))
  (memory 1)
  (data (i32.const 0)
    "\00\00\00\00\00\00\00\00" "\01\00\00\00\00\00\00\00" "\ff\ff\ff\ff\00\00\00\00"
    "\00\00\00\00\01\00\00\00" "\01\00\00\00\01\00\00\00" "\ff\ff\ff\ff\01\00\00\00"
    "\ff\ff\ff\ff\ff\ff\ff\7f" "\00\00\00\00\00\00\00\80" "\00\00\00\80\00\00\00\80"
    "\00\00\00\00\ff\ff\ff\ff" "\01\00\00\00\ff\ff\ff\ff" "\ff\ff\ff\ff\fe\ff\ff\ff"
    "\ff\ff\ff\ff\ff\ff\ff\ff" "\15\7c\4a\7f\b9\79\37\9e" "\b9\e5\e4\1c\6d\47\58\bf"
    "\eb\11\31\d3\bb\49\d0\f4")

  ;; These are small enough to be inlined.
  (func $low (param i64) (result i64) (i64.and (local.get 0) (i64.const 0xffffffff)))
  (func $high (param i64) (result i64) (i64.shr_u (local.get 0) (i64.const 32)))
  (func $up (param i64) (result i64) (i64.shl (local.get 0) (i64.const 32)))
  (func $carry (param $sum i64) (param $addend i64) (result i64)
    (i64.extend_i32_u (i64.lt_u (local.get $sum) (local.get $addend))))
  (func $ll (type $form) (i64.mul (call $low (local.get 0)) (call $low (local.get 1))))
  (func $lh (type $form) (i64.mul (call $low (local.get 0)) (call $high (local.get 1))))
  (func $hl (type $form) (i64.mul (call $high (local.get 0)) (call $low (local.get 1))))
  (func $hh (type $form) (i64.mul (call $high (local.get 0)) (call $high (local.get 1))))

  ;; As compiler-rt has it.
  (func $chained (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $t i64) (local $u i64)
    (local.set $p (call $ll (local.get $a) (local.get $b)))
    (local.set $t
      (i64.add (call $high (local.get $p)) (call $hl (local.get $a) (local.get $b))))
    (local.set $u
      (i64.add (call $lh (local.get $a) (local.get $b)) (call $low (local.get $t))))
    (i64.add
      (i64.add (call $hh (local.get $a) (local.get $b)) (call $high (local.get $t)))
      (call $high (local.get $u))))

  (func $chained_low (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $t i64) (local $u i64)
    (local.set $p (call $ll (local.get $a) (local.get $b)))
    (local.set $t
      (i64.add (call $high (local.get $p)) (call $hl (local.get $a) (local.get $b))))
    (local.set $u
      (i64.add (call $lh (local.get $a) (local.get $b)) (call $low (local.get $t))))
    (i64.or (call $up (local.get $u)) (call $low (local.get $p))))

  (func $columns (param $a i64) (param $b i64) (result i64)
    (local $q i64) (local $r i64) (local $t i64)
    (local.set $q (call $lh (local.get $a) (local.get $b)))
    (local.set $r (call $hl (local.get $a) (local.get $b)))
    (local.set $t
      (i64.add
        (i64.add
          (call $high (call $ll (local.get $a) (local.get $b)))
          (call $low (local.get $q)))
        (call $low (local.get $r))))
    (i64.add
      (i64.add (call $high (local.get $t)) (call $high (local.get $q)))
      (i64.add (call $hh (local.get $a) (local.get $b)) (call $high (local.get $r)))))

  ;; The low half is needed too, and is where a carry comes from.
  (func $carries (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $q i64) (local $r i64) (local $t i64) (local $u i64)
    (local.set $p (call $ll (local.get $a) (local.get $b)))
    (local.set $q (call $lh (local.get $a) (local.get $b)))
    (local.set $r (call $hl (local.get $a) (local.get $b)))
    (local.set $t (i64.add (local.get $p) (call $up (local.get $q))))
    (local.set $u (i64.add (local.get $t) (call $up (local.get $r))))
    (i64.add
      (i64.mul
        (i64.add
          (i64.add
            (i64.add
              (i64.add (call $hh (local.get $a) (local.get $b)) (call $high (local.get $q)))
              (call $high (local.get $r)))
            (call $carry (local.get $t) (local.get $p)))
          (call $carry (local.get $u) (local.get $t)))
        (i64.const 3))
      (local.get $u)))

  (func $middle_overflows (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $q i64) (local $t i64) (local $u i64)
    (local.set $p (call $ll (local.get $a) (local.get $b)))
    (local.set $q (call $lh (local.get $a) (local.get $b)))
    (local.set $t (i64.add (local.get $q) (call $hl (local.get $a) (local.get $b))))
    (local.set $u (i64.add (local.get $p) (call $up (local.get $t))))
    (i64.add
      (i64.add
        (i64.add (call $hh (local.get $a) (local.get $b)) (call $high (local.get $t)))
        (select
          (i64.const 0x100000000)
          (i64.const 0)
          (i64.gt_u (local.get $q) (local.get $t))))
      (call $carry (local.get $u) (local.get $p))))

  (func $among_others (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $t i64) (local $u i64)
    (local.set $p (call $ll (local.get $a) (local.get $b)))
    (local.set $t
      (i64.add (call $high (local.get $p)) (call $hl (local.get $a) (local.get $b))))
    (local.set $u
      (i64.add (call $lh (local.get $a) (local.get $b)) (call $low (local.get $t))))
    (i64.add
      (i64.add
        (i64.add (call $high (local.get $u)) (local.get $a))
        (i64.add
          (i64.mul (local.get $a) (local.get $b))
          (call $hh (local.get $a) (local.get $b))))
      (i64.add (call $high (local.get $t)) (call $low (local.get $b)))))

  (func $square (param $a i64) (param $b i64) (result i64)
    (local $q i64) (local $t i64) (local $u i64)
    (local.set $q (call $lh (local.get $a) (local.get $a)))
    (local.set $t
      (i64.add (call $high (call $ll (local.get $a) (local.get $a))) (local.get $q)))
    (local.set $u (i64.add (local.get $q) (call $low (local.get $t))))
    (i64.add
      (i64.add (call $hh (local.get $a) (local.get $a)) (call $high (local.get $t)))
      (call $high (local.get $u))))

  (func $by_constant (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $t i64) (local $u i64)
    (local.set $p (i64.mul (call $low (local.get $a)) (i64.const 0xa0b428db)))
    (local.set $t
      (i64.add
        (call $high (local.get $p))
        (i64.mul (call $high (local.get $a)) (i64.const 0xa0b428db))))
    (local.set $u
      (i64.add
        (i64.mul (call $low (local.get $a)) (i64.const 0xe7037ed1))
        (call $low (local.get $t))))
    (i64.add
      (i64.add
        (i64.mul (call $high (local.get $a)) (i64.const 0xe7037ed1))
        (call $high (local.get $t)))
      (call $high (local.get $u))))

  (func $by_constant_low (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $t i64) (local $u i64)
    (local.set $p (i64.mul (call $low (local.get $a)) (i64.const 0xa0b428db)))
    (local.set $t
      (i64.add
        (call $high (local.get $p))
        (i64.mul (call $high (local.get $a)) (i64.const 0xa0b428db))))
    (local.set $u
      (i64.add
        (i64.mul (call $low (local.get $a)) (i64.const 0xe7037ed1))
        (call $low (local.get $t))))
    (i64.or (call $up (local.get $u)) (call $low (local.get $p))))

  ;; From here on, none is a half of the product.
  (func $lost_carry (param $a i64) (param $b i64) (result i64)
    (local $q i64) (local $r i64)
    (local.set $q (call $lh (local.get $a) (local.get $b)))
    (local.set $r (call $hl (local.get $a) (local.get $b)))
    (i64.add
      (i64.add (call $hh (local.get $a) (local.get $b)) (call $high (local.get $q)))
      (call $high (local.get $r))))

  (func $lost_lowest (param $a i64) (param $b i64) (result i64)
    (local $t i64) (local $u i64)
    (local.set $t (call $hl (local.get $a) (local.get $b)))
    (local.set $u
      (i64.add (call $lh (local.get $a) (local.get $b)) (call $low (local.get $t))))
    (i64.add
      (i64.add (call $hh (local.get $a) (local.get $b)) (call $high (local.get $t)))
      (call $high (local.get $u))))

  (func $lost_overflow (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $q i64) (local $t i64) (local $u i64)
    (local.set $p (call $ll (local.get $a) (local.get $b)))
    (local.set $q (call $lh (local.get $a) (local.get $b)))
    (local.set $t (i64.add (local.get $q) (call $hl (local.get $a) (local.get $b))))
    (local.set $u (i64.add (local.get $p) (call $up (local.get $t))))
    (i64.add
      (i64.add (call $hh (local.get $a) (local.get $b)) (call $high (local.get $t)))
      (call $carry (local.get $u) (local.get $p))))

  (func $overflowing_column (param $a i64) (param $b i64) (result i64)
    (local $t i64)
    (local.set $t
      (i64.add
        (i64.add
          (call $high (call $ll (local.get $a) (local.get $b)))
          (call $hl (local.get $a) (local.get $b)))
        (call $lh (local.get $a) (local.get $b))))
    (i64.add (call $hh (local.get $a) (local.get $b)) (call $high (local.get $t))))

  (func $counted_twice (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $t i64) (local $u i64)
    (local.set $p (call $ll (local.get $a) (local.get $b)))
    (local.set $t
      (i64.add (call $high (local.get $p)) (call $hl (local.get $a) (local.get $b))))
    (local.set $u
      (i64.add (call $lh (local.get $a) (local.get $b)) (call $low (local.get $t))))
    (i64.add
      (i64.add (call $high (local.get $u)) (call $high (local.get $u)))
      (i64.add (call $hh (local.get $a) (local.get $b)) (call $high (local.get $t)))))

  (func $same_cross_product (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $t i64) (local $u i64)
    (local.set $p (call $ll (local.get $a) (local.get $b)))
    (local.set $t
      (i64.add (call $high (local.get $p)) (call $hl (local.get $a) (local.get $b))))
    (local.set $u
      (i64.add (call $hl (local.get $a) (local.get $b)) (call $low (local.get $t))))
    (i64.add
      (i64.add (call $hh (local.get $a) (local.get $b)) (call $high (local.get $t)))
      (call $high (local.get $u))))

  (func $other_factor (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $t i64) (local $u i64)
    (local.set $p (call $ll (local.get $a) (local.get $a)))
    (local.set $t
      (i64.add (call $high (local.get $p)) (call $hl (local.get $a) (local.get $b))))
    (local.set $u
      (i64.add (call $lh (local.get $a) (local.get $b)) (call $low (local.get $t))))
    (i64.add
      (i64.add (call $hh (local.get $a) (local.get $b)) (call $high (local.get $t)))
      (call $high (local.get $u))))

  (func $signed_shift (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $t i64) (local $u i64)
    (local.set $p (call $ll (local.get $a) (local.get $b)))
    (local.set $t
      (i64.add (call $high (local.get $p)) (call $hl (local.get $a) (local.get $b))))
    (local.set $u
      (i64.add (call $lh (local.get $a) (local.get $b)) (call $low (local.get $t))))
    (i64.add
      (i64.add
        (call $hh (local.get $a) (local.get $b))
        (i64.shr_s (local.get $t) (i64.const 32)))
      (call $high (local.get $u))))

  (func $short_mask (param $a i64) (param $b i64) (result i64)
    (local $t i64) (local $u i64)
    (local.set $t
      (i64.add
        (call $high (call $ll (local.get $a) (local.get $b)))
        (call $hl (local.get $a) (local.get $b))))
    (local.set $u
      (i64.add
        (call $lh (local.get $a) (local.get $b))
        (i64.and (local.get $t) (i64.const 0x7fffffff))))
    (i64.add
      (i64.add (call $hh (local.get $a) (local.get $b)) (call $high (local.get $t)))
      (call $high (local.get $u))))

  (func $wrong_carry (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $q i64) (local $r i64) (local $t i64) (local $u i64)
    (local.set $p (call $ll (local.get $a) (local.get $b)))
    (local.set $q (call $lh (local.get $a) (local.get $b)))
    (local.set $r (call $hl (local.get $a) (local.get $b)))
    (local.set $t (i64.add (local.get $p) (call $up (local.get $q))))
    (local.set $u (i64.add (local.get $t) (call $up (local.get $r))))
    (i64.add
      (i64.add
        (i64.add
          (i64.add (call $hh (local.get $a) (local.get $b)) (call $high (local.get $q)))
          (call $high (local.get $r)))
        (call $carry (local.get $t) (local.get $p)))
      (call $carry (local.get $u) (local.get $p))))

  (func $other_constant (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $t i64) (local $u i64)
    (local.set $p (i64.mul (call $low (local.get $a)) (i64.const 0xa0b428db)))
    (local.set $t
      (i64.add
        (call $high (local.get $p))
        (i64.mul (call $high (local.get $a)) (i64.const 0xa0b428dc))))
    (local.set $u
      (i64.add
        (i64.mul (call $low (local.get $a)) (i64.const 0xe7037ed1))
        (call $low (local.get $t))))
    (i64.add
      (i64.add
        (i64.mul (call $high (local.get $a)) (i64.const 0xe7037ed1))
        (call $high (local.get $t)))
      (call $high (local.get $u))))

  (func $overlapping_low (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $t i64) (local $u i64)
    (local.set $p (call $ll (local.get $a) (local.get $b)))
    (local.set $t
      (i64.add (call $high (local.get $p)) (call $hl (local.get $a) (local.get $b))))
    (local.set $u
      (i64.add (call $lh (local.get $a) (local.get $b)) (call $low (local.get $t))))
    (i64.or (call $up (local.get $u)) (local.get $p)))

  (func $unmasked_low (param $a i64) (param $b i64) (result i64)
    (local $p i64) (local $t i64) (local $u i64)
    (local.set $p (call $ll (local.get $a) (local.get $b)))
    (local.set $t
      (i64.add (call $high (local.get $p)) (call $hl (local.get $a) (local.get $b))))
    (local.set $u
      (i64.add (call $lh (local.get $a) (local.get $b)) (call $low (local.get $t))))
    (i64.add (call $up (local.get $u)) (local.get $p)))

  (table funcref
    (elem $chained $chained_low $columns $carries $middle_overflows $among_others $square
      $by_constant $by_constant_low $lost_carry $lost_lowest $lost_overflow $overflowing_column
      $counted_twice $same_cross_product $other_factor $signed_shift $short_mask $wrong_carry
      $other_constant $overlapping_low $unmasked_low))

  (func (export "checksum") (param $form i32) (result i64)
    (local $pair i32) (local $sum i64)
    (loop $pairs
      (local.set $sum
        (i64.add
          (i64.mul (i64.rotl (local.get $sum) (i64.const 7)) (i64.const 31))
          (call_indirect (type $form)
            (i64.load (i32.mul (i32.div_u (local.get $pair) (i32.const 16)) (i32.const 8)))
            (i64.load (i32.mul (i32.rem_u (local.get $pair) (i32.const 16)) (i32.const 8)))
            (local.get $form))))
      (local.set $pair (i32.add (local.get $pair) (i32.const 1)))
      (br_if $pairs (i32.lt_u (local.get $pair) (i32.const 256))))
    (local.get $sum)))

(assert_return (invoke "checksum" (i32.const 0)) (i64.const 0x8c204b155aeed68d)) ;; chained
(assert_return (invoke "checksum" (i32.const 1)) (i64.const 0x58917f2c183385a0)) ;; chained_low
(assert_return (invoke "checksum" (i32.const 2)) (i64.const 0x8c204b155aeed68d)) ;; columns
(assert_return (invoke "checksum" (i32.const 3)) (i64.const 0x41c7e489965a32ed)) ;; carries
(assert_return (invoke "checksum" (i32.const 4)) (i64.const 0x8c204b155aeed68d)) ;; middle_overflows
(assert_return (invoke "checksum" (i32.const 5)) (i64.const 0xbc06399d24d62484)) ;; among_others
(assert_return (invoke "checksum" (i32.const 6)) (i64.const 0xdd4b0dc21e234c41)) ;; square
(assert_return (invoke "checksum" (i32.const 7)) (i64.const 0x786f772948ffe8f5)) ;; by_constant
(assert_return (invoke "checksum" (i32.const 8)) (i64.const 0x06a08085ade92a0b)) ;; by_constant_low
(assert_return (invoke "checksum" (i32.const 9)) (i64.const 0xa7400d785fa2be1c)) ;; lost_carry
(assert_return (invoke "checksum" (i32.const 10)) (i64.const 0x1b1d7525f8a06e56)) ;; lost_lowest
(assert_return (invoke "checksum" (i32.const 11)) (i64.const 0x79f966ef9f71aba5)) ;; lost_overflow
(assert_return (invoke "checksum" (i32.const 12)) (i64.const 0x79f966ef9f71aba5)) ;; overflowing_column
(assert_return (invoke "checksum" (i32.const 13)) (i64.const 0xa9cc37bf5f37dfce)) ;; counted_twice
(assert_return (invoke "checksum" (i32.const 14)) (i64.const 0xf98842c2142e865f)) ;; same_cross_product
(assert_return (invoke "checksum" (i32.const 15)) (i64.const 0xa930f5f8eb98584c)) ;; other_factor
(assert_return (invoke "checksum" (i32.const 16)) (i64.const 0x72409c3c7461f90c)) ;; signed_shift
(assert_return (invoke "checksum" (i32.const 17)) (i64.const 0xc496ee101e475c87)) ;; short_mask
(assert_return (invoke "checksum" (i32.const 18)) (i64.const 0x1fcf340eeca6d4cb)) ;; wrong_carry
(assert_return (invoke "checksum" (i32.const 19)) (i64.const 0xcedbf56c9d1abba1)) ;; other_constant
(assert_return (invoke "checksum" (i32.const 20)) (i64.const 0x95a45b8fdd50a30e)) ;; overlapping_low
(assert_return (invoke "checksum" (i32.const 21)) (i64.const 0x2c84ba590991ea75)) ;; unmasked_low
