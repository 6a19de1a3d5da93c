function 2 (apply):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L5
L6:
ldr x17, [x26]
cmp sp, x17
b.cc L7
stp xzr, x30, [sp, -16]!
sub sp, sp, 0x10
L1:  ; b0
cmp w0, 9
cset w8, 2  ; eq
ldr x9, [x27, 88]
ldr x9, [x9, x8 lsl 3]
ldr x8, [x27, 96]
cmp x9, x8
b.ne L4
L2:  ; b1
lsl w8, w0, 1
L3:  ; b3
and w9, w0, 1
ldr x10, [x27, 88]
ldr x9, [x10, x9 lsl 3]
cbz x9, L8
ldr x10, [x9]
ldr x7, [L9]
cmp x10, x7
b.ne L10
mov x0, x8
mov x16, x9
ldr x17, [x16, 16]
blr x17
b.cs L11
add sp, sp, 0x10
ldp xzr, x30, [sp], 16
cmn xzr, xzr
ret x30
L4:  ; b2
cbz x9, L12
ldr x8, [x9]
ldr x10, [L9]
cmp x8, x10
b.ne L13
str x0, [sp]
mov x16, x9
ldr x17, [x16, 16]
blr x17
b.cs L14
mov x8, x0
ldr x0, [sp]
b L3
L7:
mov x9, x30
bl L0  ; stack_limit
mov x30, x9
b L6
L8:
bl L0  ; trap: uninitialized element
L10:
mov x16, x9
bl L0  ; trap: indirect call type mismatch
L11:
add x16, x13, 0x5B
b L15
L12:
bl L0  ; trap: uninitialized element
L13:
mov x16, x9
bl L0  ; trap: indirect call type mismatch
L14:
add x16, x13, 0x53
L15:
add sp, sp, 0x10
ldp xzr, x30, [sp], 16
subs x12, x12, 1
b.mi L16
str x16, [x11, x12 lsl 3]
stur x12, [x11, -8]
ret x30
L16:
b L0  ; propagate_in_tail
L5:
b L0  ; switch_instance
L9:
.xword 0x0000000000000000
