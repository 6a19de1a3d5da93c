function 0 (load):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
ldr x8, [x27, 80]
ldr x8, [x8, 8]
sub x8, x8, 0x14
cmp x0, x8
b.hi L4
add x13, x28, x0
ldr w0, [x13, 16]
cmn xzr, xzr
ret x30
L4:
mov x16, x0
add x16, x16, 0x10
mov x9, x30
bl L0  ; trap: out of bounds memory access
L2:
b L0  ; switch_instance
