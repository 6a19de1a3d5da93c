function 0 (fields):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
mov w8, 1
ldr wzr, [x28, x0]
str w8, [x28, x0]
mov w8, 2
add x13, x28, x0
ldr wzr, [x13, 204]
str w8, [x13, 204]
sub w8, w0, 4
mov w9, 3
ldr wzr, [x28, x8]
str w9, [x28, x8]
add w8, w1, 8
ldr w0, [x28, x8]
cmn xzr, xzr
ret x30
L2:
b L0  ; switch_instance
