;; A 64-bit memory has no guard, so each access is checked.
(module
  (memory i64 1)
  (func $load (param $p i64) (result i32)
    (i32.load offset=16 (local.get $p)))
  (func $_start (export "_start")))

;; ---- ir
;; function 0 (load):
;; b0: frequency 1
;;   v3: i64 = parameter #0
;;   v4: i64 = i64.load offset=80 scale=1 instance, 0
;;   v5: i64 = i64.load offset=8 scale=1 v4, 0
;;   v7: i64 = i64.add v5, -20
;;   v8: i32 = i64.gt_u v3, v7
;;   trap_if "out of bounds memory access" v8, v3
;;   v10: i32 = i32.load offset=16 scale=1 memory_base, v3
;;   ret v10

;; ---- asm
;; function 0 (load):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; mov rax, qword ptr [r14+80]
;; mov rax, qword ptr [rax+8]
;; add rax, 0xFFFFFFFFFFFFFFEC
;; cmp rdi, rax
;; ja L4
;; mov eax, dword ptr [r15+rdi+16]
;; clc
;; ret
;; L4:
;; mov r11, rdi
;; add r11, 0x10
;; long call L0  ; trap: out of bounds memory access
