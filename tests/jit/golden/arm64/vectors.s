function 0 (add):
L0:
ldr x17, [x16, 8]
cmp x17, x27
b.ne L2
L3:
L1:  ; b0
ldr q0, [x28, x0]
ldr q1, [x28, x1]
fadd v0.4s, v0.4s, v1.4s
str q0, [x28, x0]
cmn xzr, xzr
ret x30
L2:
b L0  ; switch_instance
