;; After the first access $p is known to lie in a memory of at most 2 GiB, so adding 200 cannot wrap.
;; Subtracting 4 can, and so can adding to $q, of which nothing is known.
;; profiled
(module
  (memory 1 32768)
  (func $fields (param $p i32) (param $q i32) (result i32)
    (i32.store (local.get $p) (i32.const 1))
    (i32.store offset=4 (i32.add (local.get $p) (i32.const 200)) (i32.const 2))
    (i32.store (i32.sub (local.get $p) (i32.const 4)) (i32.const 3))
    (i32.load (i32.add (local.get $q) (i32.const 8))))
  (func $_start (export "_start") (local $round i32)
    (loop $again
      (drop (call $fields (i32.const 16) (i32.const 32)))
      (local.set $round (i32.add (local.get $round) (i32.const 1)))
      (br_if $again (i32.lt_u (local.get $round) (i32.const 2000))))))

;; ---- ir
;; function 0 (fields):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   v4: i32 = parameter #1
;;   i32.store offset=0 scale=1 memory_base, v3, 1
;;   i32.store offset=204 scale=1 memory_base, v3, 2
;;   v12: i32 = i32.add v3, -4
;;   i32.store offset=0 scale=1 memory_base, v12, 3
;;   v16: i32 = i32.add v4, 8
;;   v17: i32 = i32.load offset=0 scale=1 memory_base, v16
;;   ret v17

;; ---- asm
;; function 0 (fields):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; mov dword ptr [r15+rdi], 1
;; mov dword ptr [r15+rdi+204], 2
;; add edi, 0xFFFFFFFFFFFFFFFC
;; mov dword ptr [r15+rdi], 3
;; add esi, 8
;; mov eax, dword ptr [r15+rsi]
;; clc
;; ret
