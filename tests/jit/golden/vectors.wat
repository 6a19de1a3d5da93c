;; A vector operation takes its second operand straight from memory.
(module
  (memory 1)
  (func $add (param $p i32) (param $q i32)
    (v128.store (local.get $p)
      (f32x4.add (v128.load (local.get $p)) (v128.load (local.get $q)))))
  (func $_start (export "_start")))

;; ---- ir
;; function 0 (add):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   v4: i32 = parameter #1
;;   v5: v128 = v128.load offset=0 scale=1 memory_base, v3
;;   v6: v128 = v128.load offset=0 scale=1 memory_base, v4
;;   v7: v128 = f32x4.add v5, v6
;;   v128.store offset=0 scale=1 memory_base, v3, v7
;;   ret

;; ---- asm
;; function 0 (add):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; vmovups xmm0, xmmword ptr [r15+rdi]
;; vaddps xmm0, xmm0, xmmword ptr [r15+rsi]
;; vmovups xmmword ptr [r15+rdi], xmm0
;; clc
;; ret
