;; A throw is a return with the carry flag set, and a handler is the branch after a call.
(module
  (tag $error (param i32))
  (type $action (func))
  (table 1 1 funcref)
  (func $throw (param i32)
    (throw $error (local.get 0)))
  (func $catch (result i32)
    (try (result i32)
      (do (call_indirect (type $action) (i32.const 0)) (i32.const 0))
      (catch $error)))
  (func $_start (export "_start")))

;; ---- ir
;; function 0 (throw):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   v4: i64 = i64.load offset=0 scale=1 instance, 0
;;   v5: i64 = i64.load offset=24 scale=1 v4, 0
;;   v6: i64 = i64.load offset=16 scale=1 v5, 0
;;   i64.store offset=24 scale=1 v4, 0, v6
;;   v8: i64 = i64.load offset=96 scale=1 instance, 0
;;   i64.store offset=8 scale=1 v6, 0, v8
;;   i64.store offset=32 scale=1 v6, 0, 0
;;   i64.store offset=48 scale=1 v6, 0, 48
;;   v14: i64 = i64.extend_i32_u v3
;;   i64.store offset=440 scale=1 v6, 0, v14
;;   i64.store offset=16 scale=1 v4, 0, v6
;;   unwind 59
;; function 1 (catch):
;; b0: frequency 1
;;   v6: i64 = i64.load offset=88 scale=1 instance, 0
;;   v7: i64 = i64.load offset=0 scale=8 v6, 0
;;   v9: i32 = i64.eq v7, 0
;;   trap_if "uninitialized element" v9
;;   v11: i64 = i64.load offset=0 scale=1 v7, 0
;;   v13: i32 = i64.ne v11, (func)
;;   trap_if "indirect call type mismatch" v13, v7
;;   call_reference v7
;;   on_throw -> b1 b2
;; b1 <- b0: frequency 0.00389, cold
;;   v22: i64 = i64.load offset=0 scale=1 instance, 0
;;   v23: i64 = i64.load offset=16 scale=1 v22, 0
;;   v24: i64 = i64.load offset=8 scale=1 v23, 0
;;   v25: i64 = i64.load offset=96 scale=1 instance, 0
;;   v26: i32 = i64.ne v24, v25
;;   branch v26 -> b4 b3
;; b2 <- b0: frequency 0.996
;;   jump -> b5
;; b3 <- b1: frequency 0.00195, cold
;;   v28: i32 = i32.load offset=440 scale=1 v23, 0
;;   jump -> b5
;; b4 <- b1: frequency 0.00195, cold
;;   unwind 68
;; b5 <- b2 b3: frequency 0.998
;;   v35: i32 = phi 0, v28
;;   ret v35

;; ---- asm
;; function 0 (throw):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L3:
;; L2:  ; b0
;; mov rax, qword ptr [r14]
;; mov r8, qword ptr [rax+24]
;; mov r8, qword ptr [r8+16]
;; mov qword ptr [rax+24], r8
;; mov rcx, qword ptr [r14+96]
;; mov qword ptr [r8+8], rcx
;; mov qword ptr [r8+32], 0
;; mov qword ptr [r8+48], 0x30
;; mov qword ptr [r8+440], rdi
;; mov qword ptr [rax+16], r8
;; mov r11d, 0x3B
;; mov rax, qword ptr [r14]
;; mov rax, qword ptr [rax+16]
;; mov rdx, qword ptr [rax+48]
;; jmp L4
;; L4:
;; add r11, qword ptr [r14+16]
;; add rdx, 0xFFFFFFFFFFFFFFFF
;; long js L0  ; propagate_in_tail
;; mov qword ptr [rax+rdx*8+56], r11
;; mov qword ptr [rax+48], rdx
;; ret
;; function 1 (catch):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L8:
;; mov r11, qword ptr [r14]
;; cmp rsp, qword ptr [r11]
;; jb L9
;; L2:  ; b0
;; mov rax, qword ptr [r14+88]
;; mov rax, qword ptr [rax]
;; test rax, rax
;; je L10
;; movabs r8, 0
;; cmp r8, qword ptr [rax]
;; jne L11
;; mov r11, rax
;; call qword ptr [r11+16]
;; jb L5
;; L3:  ; b2
;; xor eax, eax
;; L4:  ; b5
;; clc
;; ret
;; L5:  ; b1
;; mov rax, qword ptr [r14]
;; mov rax, qword ptr [rax+16]
;; mov r8, qword ptr [rax+8]
;; cmp r8, qword ptr [r14+96]
;; jne L7
;; L6:  ; b3
;; mov eax, dword ptr [rax+440]
;; short jmp L4
;; L7:  ; b4
;; mov r11d, 0x44
;; mov rax, qword ptr [r14]
;; mov rax, qword ptr [rax+16]
;; mov rdx, qword ptr [rax+48]
;; jmp L12
;; L9:
;; long call L0  ; stack_limit
;; short jmp L8
;; L10:
;; long call L0  ; trap: uninitialized element
;; L11:
;; mov r11, rax
;; long call L0  ; trap: indirect call type mismatch
;; L12:
;; add r11, qword ptr [r14+16]
;; add rdx, 0xFFFFFFFFFFFFFFFF
;; long js L0  ; propagate_in_tail
;; mov qword ptr [rax+rdx*8+56], r11
;; mov qword ptr [rax+48], rdx
;; ret
