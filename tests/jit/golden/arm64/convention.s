function 0 (last):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
ldr w0, [x26, 256]
cmn xzr, xzr
ret x30
L2:
b L0  ; switch_instance
function 1 (forward):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
ldr x17, [x26]
cmp sp, x17
b.cc L4
L1:  ; b0
mov w8, 6
str x8, [x26, 256]
movi v1.2d, 0
mov w2, 2
mov w3, 3
mov w4, 4
mov w5, 5
b L0  ; function 0
L4:
mov x9, x30
bl L0  ; stack_limit
mov x30, x9
b L3
L2:
b L0  ; switch_instance
