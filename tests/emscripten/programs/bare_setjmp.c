// setjmp with no C library: clang's helpers for it are left as imports.

typedef long long jmp_buf[4];
int setjmp(jmp_buf) __attribute__((returns_twice));
_Noreturn void longjmp(jmp_buf, int);

// Before version 19, clang allocates in each function that calls setjmp.
void* malloc(unsigned long size) {
  static char heap[1 << 12];
  static unsigned long used;
  used += size;
  return heap + used - size;
}

void free(void* block) {
  (void)block;
}

static jmp_buf outer;
static volatile int trace;

__attribute__((noinline)) static void jump(jmp_buf target, int value) {
  longjmp(target, value);
}

__attribute__((noinline)) static void inner(int value) {
  jmp_buf own;
  const int result = setjmp(own);
  trace = trace * 10 + result;
  jump(result == 0 ? own : outer, result == 0 ? 0 : value);
}

// The digits are the results of setjmp, in order, after a leading 9.
__attribute__((export_name("trace"))) int run(int value) {
  trace = 9;
  const int result = setjmp(outer);
  trace = trace * 10 + result;
  if (result == 0) {
    inner(value);
  }
  return trace;
}
