function 0:
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
cmn xzr, xzr
ret x30
L2:
b L0  ; switch_instance
function 1 (multiply):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
mul x8, x1, x4
madd x8, x3, x2, x8
umulh x9, x1, x3
add x8, x9, x8
add x13, x28, x0
ldr xzr, [x13, 8]
str x8, [x13, 8]
mul x8, x1, x3
str x8, [x28, x0]
cmn xzr, xzr
ret x30
L2:
b L0  ; switch_instance
function 2 (by_constant):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L4
L5:
L1:  ; b0
L2:  ; b1
mov x8, 0x123456789
umulh x8, x1, x8
add x13, x28, x0
ldr xzr, [x13, 8]
str x8, [x13, 8]
mov x8, 0x123456789
mul x8, x1, x8
str x8, [x28, x0]
sub w0, w0, 0x10
cbnz w0, L2
L3:  ; b3
cmn xzr, xzr
ret x30
L4:
b L0  ; switch_instance
function 3 (estimate):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
lsr x8, x0, 0x20
lsr x9, x1, 0x20
mul x9, x8, x9
and x10, x1, 0xFFFFFFFF
mul x8, x8, x10
add x0, x9, x8, 0x20  ; lsr
cmn xzr, xzr
ret x30
L2:
b L0  ; switch_instance
