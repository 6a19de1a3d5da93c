function 0 (fold):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L4
L5:
L1:  ; b0
L2:  ; b1
add w0, w0, 0x2A
L3:  ; b2
cmn xzr, xzr
ret x30
L4:
b L0  ; switch_instance
