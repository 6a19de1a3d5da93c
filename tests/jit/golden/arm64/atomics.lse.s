function 0 (update):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
add x17, x28, 0x10
ldar w8, [x17]
add w8, w8, w1
add x17, x28, 0x10
stlr w8, [x17]
add x17, x28, x0, 0
ldsetalb w1, w8, [x17]
dmb 0xB
and w8, w0, 3
cmp w8, 2
b.ne L4
add x17, x28, x0, 0
add x17, x17, 2
mvn w16, w1
ldclral w16, w8, [x17]
mov x0, x8
cmn xzr, xzr
ret x30
L4:
mov x9, x30
bl L0  ; trap: unaligned atomic
L2:
b L0  ; switch_instance
