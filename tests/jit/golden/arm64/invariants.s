function 0 (fill):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L4
L5:
L1:  ; b0
ldr x8, [x27, 80]
mul x9, x8, x0
ldr x8, [x27, 96]
ldr x8, [x8, 8]
sub x8, x8, 8
mov w10, 0
L2:  ; b1
cbz x1, L6
udiv x7, x9, x1
cmp x10, x8
b.hi L7
str x7, [x28, x10]
add x10, x10, 8
cmp x10, x0
b.cc L2
L3:  ; b3
cmn xzr, xzr
ret x30
L6:
mov x9, x30
bl L0  ; trap: integer divide by zero
L7:
mov x16, x10
mov x9, x30
bl L0  ; trap: out of bounds memory access
L4:
b L0  ; switch_instance
