// A library with a variable for each thread, and one for all.
_Thread_local int own = 10;
static _Atomic int calls;

int count(void) {
  return ++own * 100 + ++calls;
}
