function 0 (order):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
add x13, x28, x0
ldr w8, [x13, 4]
ldr w8, [x28, x0]
ldr wzr, [x28, x1]
str wzr, [x28, x1]
ldr w9, [x28, x1]
add w0, w8, w9
cmn xzr, xzr
ret x30
L2:
b L0  ; switch_instance
