;; Constants fold, a constant branch goes, and so does what nothing uses.
(module
  (func $fold (param $x i32) (result i32)
    (drop (i32.mul (local.get $x) (local.get $x)))
    (if (result i32) (i32.sub (i32.const 3) (i32.const 3))
      (then (i32.const 1))
      (else (i32.add (local.get $x) (i32.mul (i32.const 6) (i32.const 7))))))
  (func $_start (export "_start")))

;; ---- ir
;; function 0 (fold):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   jump -> b1
;; b1 <- b0: frequency 1
;;   v16: i32 = i32.add v3, 42
;;   jump -> b2
;; b2 <- b1: frequency 1
;;   ret v16

;; ---- asm
;; function 0 (fold):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L5:
;; L2:  ; b0
;; L3:  ; b1
;; lea eax, [rdi+42]
;; L4:  ; b2
;; clc
;; ret
