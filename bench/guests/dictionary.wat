;; dictionary KEYS ROUNDS: a hash table from strings to values of several types, as a dynamic
;; language has. Each round makes a thousand keys, and reads or replaces their values, so old objects
;; keep getting young ones.
(module
  (type $string (array (mut i8)))
  (type $value (sub (struct)))
  (type $number (sub final $value (struct (field $amount f64))))
  (type $text (sub final $value (struct (field $letters (ref $string)))))
  (type $tuple (array anyref))
  (type $entry
    (struct (field $hash i32) (field $key (ref $string))
            (field $value (mut anyref)) (field $next (mut (ref null $entry)))))
  (type $buckets (array (mut (ref null $entry))))

  (import "workload" "number_argument" (func $number_argument (param i32) (result i32)))
  (import "workload" "next_random" (func $next_random (result i32)))
  (import "workload" "print" (func $print (param i32)))

  (data $prefix "item:")
  (global $table (mut (ref $buckets)) (array.new_default $buckets (i32.const 16)))
  (global $size (mut i32) (i32.const 0))

  (func $digits_of (param $number i32) (result (ref $string))
    (local $digits (ref $string)) (local $length i32) (local $rest i32)
    (local.set $rest (local.get $number))
    (loop $count
      (local.set $length (i32.add (local.get $length) (i32.const 1)))
      (br_if $count (local.tee $rest (i32.div_u (local.get $rest) (i32.const 10)))))
    (local.set $digits (array.new_default $string (local.get $length)))
    (loop $write
      (local.set $length (i32.sub (local.get $length) (i32.const 1)))
      (array.set $string (local.get $digits) (local.get $length)
        (i32.add (i32.const 48) (i32.rem_u (local.get $number) (i32.const 10))))
      (br_if $write (local.tee $number (i32.div_u (local.get $number) (i32.const 10)))))
    (local.get $digits))

  (func $join (param $left (ref $string)) (param $right (ref $string)) (result (ref $string))
    (local $joined (ref $string))
    (local.set $joined
      (array.new_default $string
        (i32.add (array.len (local.get $left)) (array.len (local.get $right)))))
    (array.copy $string $string (local.get $joined) (i32.const 0)
      (local.get $left) (i32.const 0) (array.len (local.get $left)))
    (array.copy $string $string (local.get $joined) (array.len (local.get $left))
      (local.get $right) (i32.const 0) (array.len (local.get $right)))
    (local.get $joined))

  ;; FNV-1a, of a string that is not empty.
  (func $hash_of (param $key (ref $string)) (result i32)
    (local $hash i32) (local $index i32)
    (local.set $hash (i32.const 0x811c9dc5))
    (loop $letters
      (local.set $hash
        (i32.mul (i32.xor (local.get $hash) (array.get_u $string (local.get $key) (local.get $index)))
                 (i32.const 0x01000193)))
      (local.set $index (i32.add (local.get $index) (i32.const 1)))
      (br_if $letters (i32.lt_u (local.get $index) (array.len (local.get $key)))))
    (local.get $hash))

  (func $are_equal (param $left (ref $string)) (param $right (ref $string)) (result i32)
    (local $index i32)
    (if (i32.ne (local.tee $index (array.len (local.get $left))) (array.len (local.get $right)))
      (then (return (i32.const 0))))
    (loop $letters
      (if (i32.eqz (local.get $index)) (then (return (i32.const 1))))
      (local.set $index (i32.sub (local.get $index) (i32.const 1)))
      (br_if $letters
        (i32.eq (array.get_u $string (local.get $left) (local.get $index))
                (array.get_u $string (local.get $right) (local.get $index)))))
    (i32.const 0))

  (func $bucket_of (param $hash i32) (result i32)
    (i32.and (local.get $hash) (i32.sub (array.len (global.get $table)) (i32.const 1))))

  (func $link (param $entry (ref $entry))
    (local $bucket i32)
    (local.set $bucket (call $bucket_of (struct.get $entry $hash (local.get $entry))))
    (struct.set $entry $next (local.get $entry)
      (array.get $buckets (global.get $table) (local.get $bucket)))
    (array.set $buckets (global.get $table) (local.get $bucket) (local.get $entry)))

  (func $double_table
    (local $old (ref $buckets)) (local $bucket i32)
    (local $entry (ref null $entry)) (local $next (ref null $entry))
    (local.set $bucket (array.len (local.tee $old (global.get $table))))
    (global.set $table (array.new_default $buckets (i32.mul (local.get $bucket) (i32.const 2))))
    (loop $buckets
      (local.set $bucket (i32.sub (local.get $bucket) (i32.const 1)))
      (local.set $next (array.get $buckets (local.get $old) (local.get $bucket)))
      (block $moved
        (loop $chain
          (local.set $entry (br_on_null $moved (local.get $next)))
          (local.set $next (struct.get $entry $next (local.get $entry)))
          (call $link (ref.as_non_null (local.get $entry)))
          (br $chain)))
      (br_if $buckets (local.get $bucket))))

  ;; Adds one with a null value if there is none.
  (func $entry_for (param $key (ref $string)) (result (ref $entry))
    (local $hash i32) (local $next (ref null $entry)) (local $entry (ref $entry))
    (local.set $hash (call $hash_of (local.get $key)))
    (local.set $next (array.get $buckets (global.get $table) (call $bucket_of (local.get $hash))))
    (block $absent
      (loop $chain
        (local.set $entry (br_on_null $absent (local.get $next)))
        (if (i32.eq (struct.get $entry $hash (local.get $entry)) (local.get $hash))
          (then
            (if (call $are_equal (struct.get $entry $key (local.get $entry)) (local.get $key))
              (then (return (local.get $entry))))))
        (local.set $next (struct.get $entry $next (local.get $entry)))
        (br $chain)))
    (global.set $size (i32.add (global.get $size) (i32.const 1)))
    (if (i32.gt_u (global.get $size) (array.len (global.get $table))) (then (call $double_table)))
    (call $link
      (local.tee $entry
        (struct.new $entry (local.get $hash) (local.get $key) (ref.null none) (ref.null none))))
    (local.get $entry))

  (func $make_value (param $seed i32) (result anyref)
    (local $rest i32)
    (local.set $rest (i32.shr_u (local.get $seed) (i32.const 2)))
    (block $tuple
      (block $text
        (block $number
          (block $small
            (br_table $small $number $text $tuple (i32.and (local.get $seed) (i32.const 3))))
          (return (ref.i31 (local.get $rest))))
        (return (struct.new $number (f64.sqrt (f64.convert_i32_u (local.get $rest))))))
      (return (struct.new $text (call $digits_of (local.get $rest)))))
    (array.new_fixed $tuple 2
      (call $make_value (local.get $rest))
      (call $make_value (i32.shr_u (local.get $rest) (i32.const 8)))))

  (func $weigh (param $value anyref) (result i32)
    (local $tuple (ref $tuple))
    (if (ref.is_null (local.get $value)) (then (return (i32.const 0))))
    (if (ref.test (ref i31) (local.get $value))
      (then (return (i31.get_u (ref.cast (ref i31) (local.get $value))))))
    (if (ref.test (ref $number) (local.get $value))
      (then
        (return
          (i32.trunc_f64_u (struct.get $number $amount (ref.cast (ref $number) (local.get $value)))))))
    (if (ref.test (ref $value) (local.get $value))
      (then
        (return
          (call $hash_of (struct.get $text $letters (ref.cast (ref $text) (local.get $value)))))))
    (local.set $tuple (ref.cast (ref $tuple) (local.get $value)))
    (i32.add (call $weigh (array.get $tuple (local.get $tuple) (i32.const 0)))
             (call $weigh (array.get $tuple (local.get $tuple) (i32.const 1)))))

  (func (export "_start")
    (local $keys i32) (local $steps i32) (local $sum i32) (local $entry (ref $entry))
    (local.set $keys (call $number_argument (i32.const 1)))
    (local.set $steps (i32.mul (call $number_argument (i32.const 2)) (i32.const 1000)))
    (loop $step
      (local.set $entry
        (call $entry_for
          (call $join
            (array.new_data $string $prefix (i32.const 0) (i32.const 5))
            (call $digits_of (i32.rem_u (call $next_random) (local.get $keys))))))
      (if (i32.and (local.get $steps) (i32.const 1))
        (then
          (struct.set $entry $value (local.get $entry) (call $make_value (call $next_random))))
        (else
          (local.set $sum
            (i32.add (local.get $sum) (call $weigh (struct.get $entry $value (local.get $entry)))))))
      (local.set $steps (i32.sub (local.get $steps) (i32.const 1)))
      (br_if $step (i32.gt_s (local.get $steps) (i32.const 0))))
    (call $print (local.get $sum))))
