function 0 (twice):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L4
L5:
L1:  ; b0
ldr w8, [x27, 80]
add x13, x28, x0
strb w8, [x13, 3]
add w8, w8, w8, 0  ; uxtb
ldr w9, [x28, x1]
cbz w9, L3
L2:  ; b2
mov w8, 0
L3:  ; b4
str w8, [x28, x1]
add x13, x28, x0
ldrb w0, [x13, 3]
cmn xzr, xzr
ret x30
L4:
b L0  ; switch_instance
