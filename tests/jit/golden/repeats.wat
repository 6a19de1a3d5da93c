;; A stored byte and a global are not loaded again, and the inner test is decided by the outer one.
;; The last load stays, since the store before it may be to the same place.
;; profiled
(module
  (memory 1)
  (global $top (mut i32) (i32.const 64))
  (func $twice (param $p i32) (param $q i32) (result i32) (local $sum i32)
    (i32.store8 offset=3 (local.get $p) (global.get $top))
    (local.set $sum (i32.add (i32.load8_u offset=3 (local.get $p)) (global.get $top)))
    (if (i32.load (local.get $q))
      (then
        (if (i32.eqz (i32.load (local.get $q))) (then unreachable))
        (local.set $sum (i32.const 0))))
    (i32.store (local.get $q) (local.get $sum))
    (i32.load8_u offset=3 (local.get $p)))
  (func $_start (export "_start") (local $round i32)
    (loop $again
      (drop (call $twice (i32.const 16) (i32.const 32)))
      (local.set $round (i32.add (local.get $round) (i32.const 1)))
      (br_if $again (i32.lt_u (local.get $round) (i32.const 2000))))))

;; ---- ir
;; function 0 (twice):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   v4: i32 = parameter #1
;;   v5: i32 = i32.load offset=80 scale=1 instance, 0
;;   i32.store8 offset=3 scale=1 memory_base, v3, v5
;;   v7: i32 = i32.and v5, 255
;;   v9: i32 = i32.add v7, v5
;;   v10: i32 = i32.load offset=0 scale=1 memory_base, v4
;;   branch v10 -> b1 b3
;; b1 <- b0: frequency 0.498
;;   jump -> b2
;; b2 <- b1: frequency 0.498
;;   jump -> b4
;; b3 <- b0: frequency 0.502
;;   jump -> b4
;; b4 <- b2 b3: frequency 1
;;   v29: i32 = phi 0, v9
;;   i32.store offset=0 scale=1 memory_base, v4, v29
;;   v27: i32 = i32.load8_u offset=3 scale=1 memory_base, v3
;;   ret v27

;; ---- asm
;; function 0 (twice):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L5:
;; L2:  ; b0
;; mov eax, dword ptr [r14+80]
;; mov byte ptr [r15+rdi+3], al
;; movzx r8d, al
;; add eax, r8d
;; cmp dword ptr [r15+rsi], 0
;; je L4
;; L3:  ; b2
;; xor eax, eax
;; L4:  ; b4
;; mov dword ptr [r15+rsi], eax
;; movzx eax, byte ptr [r15+rdi+3]
;; clc
;; ret
