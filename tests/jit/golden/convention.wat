;; Six argument slots travel in registers and the seventh in the store. A tail call is a jump.
(module
  (func $last (param i32 f64 i64 i32 i32 i32 i32) (result i32)
    (local.get 6))
  (func $forward (param $x i32) (result i32)
    (return_call $last (local.get $x) (f64.const 0) (i64.const 2)
      (i32.const 3) (i32.const 4) (i32.const 5) (i32.const 6)))
  (func $_start (export "_start")))

;; ---- ir
;; function 0 (last):
;; b0: frequency 1
;;   v9: i64 = i64.load offset=0 scale=1 instance, 0
;;   v10: i32 = i32.load offset=256 scale=1 v9, 0
;;   ret v10
;; function 1 (forward):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   v10: i64 = i64.load offset=0 scale=1 instance, 0
;;   i64.store offset=256 scale=1 v10, 0, 6
;;   tail_call #0 v3, f64:0x0, 2, 3, 4, 5

;; ---- asm
;; function 0 (last):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; mov rax, qword ptr [r14]
;; mov eax, dword ptr [rax+256]
;; clc
;; ret
;; function 1 (forward):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; mov r11, qword ptr [r14]
;; cmp rsp, qword ptr [r11]
;; jb L4
;; L2:  ; b0
;; mov rax, qword ptr [r14]
;; mov qword ptr [rax+256], 6
;; vxorps xmm1, xmm1, xmm1
;; mov edx, 2
;; mov ecx, 3
;; mov r8d, 4
;; mov eax, 5
;; long jmp L0  ; function 0
;; L4:
;; long call L0  ; stack_limit
;; short jmp L3
;; L1:
;; .db 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00
