;; Locals become phis, and the comparison fuses with its branch. With a timeout the loop polls.
;; option: --timeout=60s
(module
  (memory 1)
  (func $sum (param $p i32) (param $end i32) (result i32) (local $sum i32)
    (loop $next
      (local.set $sum (i32.add (local.get $sum) (i32.load (local.get $p))))
      (local.set $p (i32.add (local.get $p) (i32.const 4)))
      (br_if $next (i32.lt_u (local.get $p) (local.get $end))))
    (local.get $sum))
  (func $_start (export "_start")))

;; ---- ir
;; function 0 (sum):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   v4: i32 = parameter #1
;;   jump -> b1
;; b1 <- b0 b2: frequency 8
;;   v21: i32 = phi v3, v14
;;   v22: i32 = phi 0, v12
;;   poll
;;   v11: i32 = i32.load offset=0 scale=1 memory_base, v21
;;   v12: i32 = i32.add v22, v11
;;   v14: i32 = i32.add v21, 4
;;   v16: i32 = i32.lt_u v14, v4
;;   branch v16 -> b2 b3
;; b2 <- b1: frequency 8
;;   jump -> b1
;; b3 <- b1: frequency 1
;;   ret v12

;; ---- asm
;; function 0 (sum):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L5:
;; L2:  ; b0
;; xor eax, eax
;; L3:  ; b1
;; mov r11, qword ptr [r14]
;; cmp rsp, qword ptr [r11]
;; jb L6
;; L7:
;; add eax, dword ptr [r15+rdi]
;; add edi, 4
;; cmp edi, esi
;; short jb L3
;; L4:  ; b3
;; clc
;; ret
;; L6:
;; long call L0  ; stack_limit
;; short jmp L7
