function 0 (sum):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L4
L5:
stp xzr, x30, [sp, -16]!
L1:  ; b0
mov x8, x0
mov w0, 0
L2:  ; b1
ldr x17, [x26]
cmp sp, x17
b.cc L6
L7:
ldr w9, [x28, x8]
add w0, w0, w9
add w8, w8, 4
cmp w8, w1
b.cc L2
L3:  ; b3
ldp xzr, x30, [sp], 16
cmn xzr, xzr
ret x30
L6:
bl L0  ; stack_limit
b L7
L4:
b L0  ; switch_instance
