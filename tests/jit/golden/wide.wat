;; Wide arithmetic keeps its carry in the flag, and takes the high half of a product from the
;; processor.
(module
  (func (export "_start"))
  (func $sum (export "sum") (param i64 i64 i64 i64) (result i64)
    (i64.xor (i64.add128 (local.get 0) (local.get 1) (local.get 2) (local.get 3))))
  (func $product (export "product") (param i64 i64) (result i64)
    (i64.xor (i64.mul_wide_u (local.get 0) (local.get 1))))
  ;; As a compiler writes a carry without those instructions.
  (func $carry (export "carry") (param $high i64) (param $low i64) (param $addend i64) (result i64)
    (i64.add
      (local.get $high)
      (i64.extend_i32_u (i64.lt_u (i64.add (local.get $low) (local.get $addend)) (local.get $low))))))

;; ---- ir
;; function 0:
;; b0: frequency 1
;;   ret
;; function 1 (sum):
;; b0: frequency 1
;;   v3: i64 = parameter #0
;;   v4: i64 = parameter #1
;;   v5: i64 = parameter #2
;;   v6: i64 = parameter #3
;;   v7: i64 = i64.add v3, v5
;;   v8: i32 = i64.lt_u v7, v3
;;   v9: i64 = i64.add v4, v6
;;   v10: i64 = i64.extend_i32_u v8
;;   v11: i64 = i64.add v9, v10
;;   v12: i64 = i64.xor v7, v11
;;   ret v12
;; function 2 (product):
;; b0: frequency 1
;;   v3: i64 = parameter #0
;;   v4: i64 = parameter #1
;;   v5: i64 = i64.mul v3, v4
;;   v6: i64 = high_product v3, v4
;;   v7: i64 = i64.xor v5, v6
;;   ret v7
;; function 3 (carry):
;; b0: frequency 1
;;   v3: i64 = parameter #0
;;   v4: i64 = parameter #1
;;   v5: i64 = parameter #2
;;   v6: i64 = i64.add v4, v5
;;   v7: i32 = i64.lt_u v6, v4
;;   v8: i64 = i64.extend_i32_u v7
;;   v9: i64 = i64.add v3, v8
;;   ret v9

;; ---- asm
;; function 0:
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; clc
;; ret
;; function 1 (sum):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; add rdx, rdi
;; cmp rdx, rdi
;; adc rcx, rsi
;; mov rax, rdx
;; xor rax, rcx
;; clc
;; ret
;; function 2 (product):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; mov rax, rdi
;; mov r8, rax
;; imul r8, rsi
;; mul rdx, rax, rsi
;; mov rax, r8
;; xor rax, rdx
;; clc
;; ret
;; function 3 (carry):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; add rdx, rsi
;; cmp rdx, rsi
;; mov rax, rdi
;; adc rax, 0
;; clc
;; ret
