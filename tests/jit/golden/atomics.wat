;; An atomic load is a plain one, and stays apart from its use. A write is locked, and needs a loop
;; only to combine bits and give the old ones.
(module
  (memory 1 1 shared)
  (func $update (param $p i32) (param $bits i32) (result i32)
    (i32.atomic.store (i32.const 16) (i32.add (i32.atomic.load (i32.const 16)) (local.get $bits)))
    (drop (i32.atomic.rmw8.or_u (local.get $p) (local.get $bits)))
    (atomic.fence)
    (i32.atomic.rmw.and offset=2 (local.get $p) (local.get $bits)))
  (func $_start (export "_start")))

;; ---- ir
;; function 0 (update):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   v4: i32 = parameter #1
;;   v10: i32 = i32.atomic.load offset=0 scale=1 memory_base, 16
;;   v11: i32 = i32.add v10, v4
;;   i32.atomic.store offset=0 scale=1 memory_base, 16, v11
;;   v16: i32 = i32.atomic.rmw8.or_u offset=0 scale=1 memory_base, v3, v4
;;   fence
;;   v18: i32 = i32.and v3, 3
;;   v20: i32 = i32.ne v18, 2
;;   trap_if "unaligned atomic" v20
;;   v22: i32 = i32.atomic.rmw.and offset=2 scale=1 memory_base, v3, v4
;;   ret v22

;; ---- asm
;; function 0 (update):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; mov eax, dword ptr [r15+16]
;; lea r8d, [rax+rsi]
;; mov rax, r8
;; xchg dword ptr [r15+16], eax
;; lock rex or byte ptr [r15+rdi], sil
;; lock or dword ptr [rsp], 0
;; mov eax, edi
;; and eax, 3
;; cmp eax, 2
;; jne L4
;; mov eax, dword ptr [r15+rdi+2]
;; L5:
;; mov r11, rax
;; and r11d, esi
;; lock cmpxchg dword ptr [r15+rdi+2], r11d, eax
;; short jne L5
;; mov eax, eax
;; clc
;; ret
;; L4:
;; long call L0  ; trap: unaligned atomic
