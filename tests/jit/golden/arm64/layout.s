function 1 (step):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L7
L8:
ldr x17, [x26]
cmp sp, x17
b.cc L9
stp xzr, x30, [sp, -16]!
sub sp, sp, 0x10
L1:  ; b0
tst w0, 0x7F
b.eq L5
L2:  ; b3
cmp w0, 3
b.eq L6
L3:  ; b5
cmp w0, 0x46
b.eq L6
L4:  ; b7
mov w8, 0x64
mul w0, w0, w8
add sp, sp, 0x10
ldp xzr, x30, [sp], 16
cmn xzr, xzr
ret x30
L5:  ; b1
str x0, [sp]
ldr x8, [x27, 88]
mov x16, x8
ldr x17, [x16, 16]
blr x17
b.cs L10
mov x8, x0
ldr x0, [sp]
add w0, w0, w8
b L2
L6:  ; b8
mov w0, 0xFFFFFFFF
add sp, sp, 0x10
ldp xzr, x30, [sp], 16
cmn xzr, xzr
ret x30
L9:
mov x9, x30
bl L0  ; stack_limit
mov x30, x9
b L8
L10:
add x16, x13, 0x6E
L11:
add sp, sp, 0x10
ldp xzr, x30, [sp], 16
subs x12, x12, 1
b.mi L12
str x16, [x11, x12 lsl 3]
stur x12, [x11, -8]
ret x30
L12:
b L0  ; propagate_in_tail
L7:
b L0  ; switch_instance
