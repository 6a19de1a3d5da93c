;; The arm that seldom runs goes out of line. Two comparisons
;; that nearly always hold get a branch each.
;; profiled
(module
  (import "wasi_snapshot_preview1" "sched_yield" (func $yield (result i32)))
  (func $step (param $n i32) (result i32)
    (if (i32.eqz (i32.and (local.get $n) (i32.const 127)))
      (then (local.set $n (i32.add (local.get $n) (call $yield)))))
    (if (i32.and (i32.ne (local.get $n) (i32.const 3)) (i32.ne (local.get $n) (i32.const 70)))
      (then (return (i32.mul (local.get $n) (i32.const 100)))))
    (i32.const -1))
  (memory (export "memory") 1)
  (func $_start (export "_start") (local $round i32)
    (loop $again
      (drop (call $step (local.get $round)))
      (local.set $round (i32.add (local.get $round) (i32.const 1)))
      (br_if $again (i32.lt_u (local.get $round) (i32.const 2000))))))

;; ---- ir
;; function 1 (step):
;; b0: frequency 1
;;   v3: i32 = parameter #0
;;   v5: i32 = i32.and v3, 127
;;   v7: i32 = i32.eq v5, 0
;;   branch v7 -> b1 b2
;; b1 <- b0: frequency 0.02
;;   v10: i64 = i64.load offset=88 scale=1 instance, 0
;;   v11: i32 = call_reference v10 propagates
;;   v12: i32 = i32.add v3, v11
;;   jump -> b3
;; b2 <- b0: frequency 0.98
;;   jump -> b3
;; b3 <- b1 b2: frequency 1
;;   v31: i32 = phi v12, v3
;;   v18: i32 = i32.ne v31, 3
;;   branch v18 -> b5 b4
;; b4 <- b3: frequency 0.0221
;;   jump -> b8
;; b5 <- b3: frequency 0.978
;;   v23: i32 = i32.ne v31, 70
;;   branch v23 -> b7 b6
;; b6 <- b5: frequency 0.0216
;;   jump -> b8
;; b7 <- b5: frequency 0.956
;;   v26: i32 = i32.mul v31, 100
;;   ret v26
;; b8 <- b4 b6: frequency 0.0437
;;   ret -1

;; ---- asm
;; function 1 (step):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L8:
;; mov r11, qword ptr [r14]
;; cmp rsp, qword ptr [r11]
;; jb L9
;; sub rsp, 8
;; L2:  ; b0
;; test edi, 0x7F
;; je L6
;; L3:  ; b3
;; cmp edi, 3
;; je L7
;; L4:  ; b5
;; cmp edi, 0x46
;; je L7
;; L5:  ; b7
;; imul eax, edi, 0x64
;; add rsp, 8
;; ret
;; L6:  ; b1
;; mov qword ptr [rsp], rdi
;; mov rax, qword ptr [r14+88]
;; mov r11, rax
;; call qword ptr [r11+16]
;; jb L10
;; mov edi, eax
;; add edi, dword ptr [rsp]
;; short jmp L3
;; L7:  ; b8
;; mov eax, 0xFFFFFFFF
;; add rsp, 8
;; ret
;; L9:
;; long call L0  ; stack_limit
;; short jmp L8
;; L10:
;; mov r11d, 0x6E
;; L11:
;; add rsp, 8
;; add r11, qword ptr [r14+16]
;; add rdx, 0xFFFFFFFFFFFFFFFF
;; long js L0  ; propagate_in_tail
;; mov qword ptr [rax+rdx*8+56], r11
;; mov qword ptr [rax+48], rdx
;; ret
