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
function 1 (sum):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
add x8, x0, x2
add x9, x1, x3
cmp x8, x0
cinc x9, x9, 5  ; lo
eor x0, x8, x9
cmn xzr, xzr
ret x30
L2:
b L0  ; switch_instance
function 2 (product):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
mul x8, x0, x1
umulh x9, x0, x1
eor x0, x8, x9
cmn xzr, xzr
ret x30
L2:
b L0  ; switch_instance
function 3 (carry):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
add x8, x1, x2
cmp x8, x1
cinc x0, x0, 5  ; lo
cmn xzr, xzr
ret x30
L2:
b L0  ; switch_instance
