;; A 128-bit product that is spelled out in 32-bit halves takes one multiplication for each half.
(module
  (memory 1)
  (func (export "_start"))
  ;; Stores the product of two 128-bit numbers, as compiler-rt's __multi3 does.
  (func $multiply (param $to i32) (param $a i64) (param $a_top i64) (param $b i64) (param $b_top i64)
    (local $a_high i64) (local $b_high i64) (local $lowest i64) (local $first i64) (local $second i64)
    (local.set $a_high (i64.shr_u (local.get $a) (i64.const 32)))
    (local.set $b_high (i64.shr_u (local.get $b) (i64.const 32)))
    (i64.store offset=8 (local.get $to)
      (i64.add
        (i64.add
          (i64.add
            (i64.add (i64.mul (local.get $a) (local.get $b_top))
                     (i64.mul (local.get $b) (local.get $a_top)))
            (i64.mul (local.get $a_high) (local.get $b_high)))
          (i64.shr_u
            (local.tee $first
              (i64.add
                (i64.shr_u
                  (local.tee $lowest
                    (i64.mul (local.tee $a (i64.and (local.get $a) (i64.const 0xffffffff)))
                             (local.tee $b (i64.and (local.get $b) (i64.const 0xffffffff)))))
                  (i64.const 32))
                (i64.mul (local.get $a_high) (local.get $b))))
            (i64.const 32)))
        (i64.shr_u
          (local.tee $second
            (i64.add (i64.and (local.get $first) (i64.const 0xffffffff))
                     (i64.mul (local.get $a) (local.get $b_high))))
          (i64.const 32))))
    (i64.store (local.get $to)
      (i64.or (i64.shl (local.get $second) (i64.const 32))
              (i64.and (local.get $lowest) (i64.const 0xffffffff)))))
  ;; In a loop it is inlined, and the upper words of 64-bit factors fold away.
  (func $by_constant (export "by_constant") (param $to i32) (param $a i64)
    (loop $again
      (call $multiply
        (local.get $to) (local.get $a) (i64.const 0) (i64.const 0x123456789) (i64.const 0))
      (br_if $again (local.tee $to (i32.sub (local.get $to) (i32.const 16))))))
  ;; This leaves out a carry, and so stays as it is.
  (func $estimate (export "estimate") (param $a i64) (param $b i64) (result i64)
    (local $a_high i64)
    (i64.add
      (i64.mul (local.tee $a_high (i64.shr_u (local.get $a) (i64.const 32)))
               (i64.shr_u (local.get $b) (i64.const 32)))
      (i64.shr_u (i64.mul (local.get $a_high) (i64.and (local.get $b) (i64.const 0xffffffff)))
                 (i64.const 32)))))

;; ---- ir
;; function 0:
;; b0: frequency 1
;;   ret
;; function 1 (multiply):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   v4: i64 = parameter #1
;;   v5: i64 = parameter #2
;;   v6: i64 = parameter #3
;;   v7: i64 = parameter #4
;;   v11: i64 = i64.mul v4, v7
;;   v12: i64 = i64.mul v6, v5
;;   v13: i64 = i64.add v11, v12
;;   v36: i64 = high_product v4, v6
;;   v29: i64 = i64.add v36, v13
;;   i64.store offset=8 scale=1 memory_base, v3, v29
;;   v33: i64 = i64.mul v4, v6
;;   i64.store offset=0 scale=1 memory_base, v3, v33
;;   ret
;; function 2 (by_constant):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   v4: i64 = parameter #1
;;   jump -> b1
;; b1 <- b0 b2: frequency 8
;;   v44: i32 = phi v3, v40
;;   v45: i64 = high_product v4, 4886718345
;;   i64.store offset=8 scale=1 memory_base, v44, v45
;;   v37: i64 = i64.mul v4, 4886718345
;;   i64.store offset=0 scale=1 memory_base, v44, v37
;;   v40: i32 = i32.add v44, -16
;;   branch v40 -> b2 b3
;; b2 <- b1: frequency 8
;;   jump -> b1
;; b3 <- b1: frequency 1
;;   ret
;; function 3 (estimate):
;; b0: frequency 1
;;   v3: i64 = parameter #0
;;   v4: i64 = parameter #1
;;   v6: i64 = i64.shr_u v3, 32
;;   v7: i64 = i64.shr_u v4, 32
;;   v8: i64 = i64.mul v6, v7
;;   v10: i64 = i64.and v4, 4294967295
;;   v11: i64 = i64.mul v6, v10
;;   v12: i64 = i64.shr_u v11, 32
;;   v13: i64 = i64.add v8, v12
;;   ret v13

;; ---- asm
;; function 0:
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; clc
;; ret
;; function 1 (multiply):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; imul r8, rsi
;; imul rdx, rcx
;; add r8, rdx
;; mov rax, rsi
;; mul rdx, rax, rcx
;; add rdx, r8
;; mov qword ptr [r15+rdi+8], rdx
;; imul rcx, rsi
;; mov qword ptr [r15+rdi], rcx
;; clc
;; ret
;; function 2 (by_constant):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L5:
;; L2:  ; b0
;; L3:  ; b1
;; mov r8, 0x123456789
;; mov rax, rsi
;; mul rdx, rax, r8
;; mov qword ptr [r15+rdi+8], rdx
;; mov rax, 0x123456789
;; imul rax, rsi
;; mov qword ptr [r15+rdi], rax
;; add edi, 0xFFFFFFFFFFFFFFF0
;; test edi, edi
;; short jne L3
;; L4:  ; b3
;; clc
;; ret
;; function 3 (estimate):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; shr rdi, 0x20
;; mov rax, rsi
;; shr rax, 0x20
;; imul rax, rdi
;; mov r8d, esi
;; imul rdi, r8
;; shr rdi, 0x20
;; add rax, rdi
;; clc
;; ret
