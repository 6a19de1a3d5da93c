;; Division by a constant is a multiplication. By a variable, it checks for zero first.
(module
  (func $by_ten (param $x i32) (result i32)
    (i32.div_u (local.get $x) (i32.const 10)))
  (func $by_any (param $x i32) (param $y i32) (result i32)
    (i32.div_u (local.get $x) (local.get $y)))
  (func $_start (export "_start")))

;; ---- ir
;; function 0 (by_ten):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   v7: i32 = i32.div_u v3, 10
;;   ret v7
;; function 1 (by_any):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   v4: i32 = parameter #1
;;   v5: i32 = i32.eq v4, 0
;;   trap_if "integer divide by zero" v5
;;   v7: i32 = i32.div_u v3, v4
;;   ret v7

;; ---- asm
;; function 0 (by_ten):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; mov eax, 0xCCCCCCCD
;; imul rax, rdi
;; shr rax, 0x23
;; clc
;; ret
;; function 1 (by_any):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; mov eax, edi
;; test esi, esi
;; je L4
;; xor edx, edx
;; div edx, eax, esi
;; clc
;; ret
;; L4:
;; long call L0  ; trap: integer divide by zero
