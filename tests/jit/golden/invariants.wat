;; The memory's size, a global and a product leave the loop. The division stays behind its check.
;; profiled
(module
  (memory i64 1)
  (global $scale (mut i64) (i64.const 3))
  (func $fill (param $end i64) (param $divisor i64) (local $p i64)
    (loop $next
      (i64.store (local.get $p)
        (i64.div_u (i64.mul (global.get $scale) (local.get $end)) (local.get $divisor)))
      (local.set $p (i64.add (local.get $p) (i64.const 8)))
      (br_if $next (i64.lt_u (local.get $p) (local.get $end)))))
  (func $_start (export "_start") (local $round i32)
    (loop $again
      (call $fill (i64.const 256) (i64.const 7))
      (local.set $round (i32.add (local.get $round) (i32.const 1)))
      (br_if $again (i32.lt_u (local.get $round) (i32.const 2000))))))

;; ---- ir
;; function 0 (fill):
;; b0: frequency 1
;;   v3: i64 = parameter #0
;;   v4: i64 = parameter #1
;;   v9: i64 = i64.load offset=80 scale=1 instance, 0
;;   v11: i64 = i64.mul v9, v3
;;   v17: i64 = i64.load offset=96 scale=1 instance, 0
;;   v18: i64 = i64.load offset=8 scale=1 v17, 0
;;   v20: i64 = i64.add v18, -8
;;   jump -> b1
;; b1 <- b0 b2: frequency 29.9
;;   v29: i64 = phi 0, v24
;;   v14: i32 = i64.eq v4, 0
;;   trap_if "integer divide by zero" v14
;;   v16: i64 = i64.div_u v11, v4
;;   v21: i32 = i64.gt_u v29, v20
;;   trap_if "out of bounds memory access" v21, v29
;;   i64.store offset=0 scale=1 memory_base, v29, v16
;;   v24: i64 = i64.add v29, 8
;;   v25: i32 = i64.lt_u v24, v3
;;   branch v25 -> b2 b3
;; b2 <- b1: frequency 28.5
;;   jump -> b1
;; b3 <- b1: frequency 1
;;   ret

;; ---- asm
;; function 0 (fill):
;; L0:
;; cmp qword ptr [r11+8], r14
;; long jne L0  ; switch_instance
;; L5:
;; push rbx
;; L2:  ; b0
;; mov r8, rdi
;; imul r8, qword ptr [r14+80]
;; mov rax, qword ptr [r14+96]
;; mov rbx, qword ptr [rax+8]
;; add rbx, 0xFFFFFFFFFFFFFFF8
;; xor ecx, ecx
;; L3:  ; b1
;; test rsi, rsi
;; je L6
;; mov rax, r8
;; xor edx, edx
;; div rdx, rax, rsi
;; cmp rcx, rbx
;; ja L7
;; mov qword ptr [r15+rcx], rax
;; add rcx, 8
;; cmp rcx, rdi
;; short jb L3
;; L4:  ; b3
;; pop rbx
;; clc
;; ret
;; L6:
;; long call L0  ; trap: integer divide by zero
;; L7:
;; mov r11, rcx
;; long call L0  ; trap: out of bounds memory access
