function 0 (throw):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
ldr x8, [x26, 24]
ldr x8, [x8, 16]
str x8, [x26, 24]
ldr x9, [x27, 96]
str x9, [x8, 8]
str xzr, [x8, 32]
mov w9, 0x30
str x9, [x8, 48]
str x0, [x8, 440]
str x8, [x26, 16]
ldr x11, [x26, 16]
add x11, x11, 0x38
ldur x12, [x11, -8]
ldr x13, [x27, 16]
add x16, x13, 0x3B
b L4
L4:
subs x12, x12, 1
b.mi L5
str x16, [x11, x12 lsl 3]
stur x12, [x11, -8]
ret x30
L5:
b L0  ; propagate_in_tail
L2:
b L0  ; switch_instance
function 1 (catch):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L7
L8:
ldr x17, [x26]
cmp sp, x17
b.cc L9
stp xzr, x30, [sp, -16]!
L1:  ; b0
ldr x8, [x27, 88]
ldr x8, [x8]
cbz x8, L10
ldr x9, [x8]
ldr x10, [L11]
cmp x9, x10
b.ne L12
mov x16, x8
ldr x17, [x16, 16]
blr x17
b.cs L4
L2:  ; b2
mov w0, 0
L3:  ; b5
ldp xzr, x30, [sp], 16
cmn xzr, xzr
ret x30
L4:  ; b1
ldr x8, [x26, 16]
ldr x9, [x8, 8]
ldr x10, [x27, 96]
cmp x9, x10
b.ne L6
L5:  ; b3
ldr w0, [x8, 440]
b L3
L6:  ; b4
ldr x11, [x26, 16]
add x11, x11, 0x38
ldur x12, [x11, -8]
ldr x13, [x27, 16]
add x16, x13, 0x44
b L13
L9:
mov x9, x30
bl L0  ; stack_limit
mov x30, x9
b L8
L10:
bl L0  ; trap: uninitialized element
L12:
mov x16, x8
bl L0  ; trap: indirect call type mismatch
L13:
ldp xzr, x30, [sp], 16
subs x12, x12, 1
b.mi L14
str x16, [x11, x12 lsl 3]
stur x12, [x11, -8]
ret x30
L14:
b L0  ; propagate_in_tail
L7:
b L0  ; switch_instance
L11:
.xword 0x0000000000000000
