function 0 (by_ten):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
mov w8, 0xA
udiv w0, w0, w8
cmn xzr, xzr
ret x30
L2:
b L0  ; switch_instance
function 1 (by_any):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
cbz w1, L4
udiv w0, w0, w1
cmn xzr, xzr
ret x30
L4:
mov x9, x30
bl L0  ; trap: integer divide by zero
L2:
b L0  ; switch_instance
