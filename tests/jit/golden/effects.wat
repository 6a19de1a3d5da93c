;; An unused load stays, since it may trap. A load is not moved past a store to become an operand.
(module
  (memory 1)
  (func $order (param $p i32) (param $q i32) (result i32) (local $first i32)
    (drop (i32.load offset=4 (local.get $p)))
    (local.set $first (i32.load (local.get $p)))
    (i32.store (local.get $q) (i32.const 0))
    (i32.add (local.get $first) (i32.load (local.get $q))))
  (func $_start (export "_start")))

;; ---- ir
;; function 0 (order):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   v4: i32 = parameter #1
;;   v5: i32 = i32.load offset=4 scale=1 memory_base, v3
;;   v6: i32 = i32.load offset=0 scale=1 memory_base, v3
;;   i32.store offset=0 scale=1 memory_base, v4, 0
;;   v8: i32 = i32.load offset=0 scale=1 memory_base, v4
;;   v9: i32 = i32.add v6, v8
;;   ret v9

;; ---- asm
;; function 0 (order):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; mov eax, dword ptr [r15+rdi+4]
;; mov eax, dword ptr [r15+rdi]
;; mov dword ptr [r15+rsi], 0
;; add eax, dword ptr [r15+rsi]
;; clc
;; ret
