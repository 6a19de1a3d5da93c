;; The first call nearly always goes to $double, which is tested for and inlined. The second has no
;; usual callee.
;; profiled
(module
  (type $unary (func (param i32) (result i32)))
  (table 2 2 funcref)
  (elem (i32.const 0) $double $negate)
  (func $double (type $unary) (i32.shl (local.get 0) (i32.const 1)))
  (func $negate (type $unary) (i32.sub (i32.const 0) (local.get 0)))
  (func $apply (param $n i32) (result i32)
    (call_indirect (type $unary)
      (call_indirect (type $unary) (local.get $n) (i32.eq (local.get $n) (i32.const 9)))
      (i32.and (local.get $n) (i32.const 1))))
  (func $_start (export "_start") (local $round i32)
    (loop $again
      (drop (call $apply (local.get $round)))
      (local.set $round (i32.add (local.get $round) (i32.const 1)))
      (br_if $again (i32.lt_u (local.get $round) (i32.const 2000))))))

;; ---- ir
;; function 2 (apply):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   v5: i32 = i32.eq v3, 9
;;   v9: i64 = i64.load offset=88 scale=1 instance, 0
;;   v10: i64 = i64.load offset=0 scale=8 v9, v5
;;   v11: i64 = i64.load offset=96 scale=1 instance, 0
;;   v12: i32 = i64.eq v10, v11
;;   branch v12 -> b1 b2
;; b1 <- b0: frequency 0.988
;;   v16: i32 = i32.shl v3, 1
;;   jump -> b3
;; b2 <- b0: frequency 0.0115
;;   v20: i32 = i64.eq v10, 0
;;   trap_if "uninitialized element" v20
;;   v22: i64 = i64.load offset=0 scale=1 v10, 0
;;   v24: i32 = i64.ne v22, (func (param i32) (result i32))
;;   trap_if "indirect call type mismatch" v24, v10
;;   v26: i32 = call_reference v10, v3 propagates
;;   jump -> b3
;; b3 <- b1 b2: frequency 1
;;   v46: i32 = phi v16, v26
;;   v32: i32 = i32.and v3, 1
;;   v35: i64 = i64.load offset=88 scale=1 instance, 0
;;   v36: i64 = i64.load offset=0 scale=8 v35, v32
;;   v38: i32 = i64.eq v36, 0
;;   trap_if "uninitialized element" v38
;;   v40: i64 = i64.load offset=0 scale=1 v36, 0
;;   v42: i32 = i64.ne v40, (func (param i32) (result i32))
;;   trap_if "indirect call type mismatch" v42, v36
;;   v44: i32 = call_reference v36, v46 propagates
;;   ret v44

;; ---- asm
;; function 2 (apply):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L6:
;; mov r11, qword ptr [r14]
;; cmp rsp, qword ptr [r11]
;; jb L7
;; sub rsp, 8
;; L2:  ; b0
;; cmp edi, 9
;; sete al
;; movzx eax, al
;; mov r8, qword ptr [r14+88]
;; mov r8, qword ptr [r8+rax*8]
;; cmp r8, qword ptr [r14+96]
;; jne L5
;; L3:  ; b1
;; mov eax, edi
;; shl eax, 1
;; L4:  ; b3
;; and edi, 1
;; mov r8, qword ptr [r14+88]
;; mov r8, qword ptr [r8+rdi*8]
;; test r8, r8
;; je L8
;; movabs rcx, 0
;; cmp rcx, qword ptr [r8]
;; jne L9
;; mov edi, eax
;; mov r11, r8
;; call qword ptr [r11+16]
;; jb L10
;; add rsp, 8
;; ret
;; L5:  ; b2
;; test r8, r8
;; je L11
;; movabs rax, 0
;; cmp rax, qword ptr [r8]
;; jne L12
;; mov qword ptr [rsp], rdi
;; mov r11, r8
;; call qword ptr [r11+16]
;; jb L13
;; mov edi, dword ptr [rsp]
;; short jmp L4
;; L7:
;; long call L0  ; stack_limit
;; jmp L6
;; L8:
;; long call L0  ; trap: uninitialized element
;; L9:
;; mov r11, r8
;; long call L0  ; trap: indirect call type mismatch
;; L10:
;; mov r11d, 0x5B
;; jmp L14
;; L11:
;; long call L0  ; trap: uninitialized element
;; L12:
;; mov r11, r8
;; long call L0  ; trap: indirect call type mismatch
;; L13:
;; mov r11d, 0x53
;; L14:
;; add rsp, 8
;; add r11, qword ptr [r14+16]
;; add rdx, 0xFFFFFFFFFFFFFFFF
;; long js L0  ; propagate_in_tail
;; mov qword ptr [rax+rdx*8+56], r11
;; mov qword ptr [rax+48], rdx
;; ret
