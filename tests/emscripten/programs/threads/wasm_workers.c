// Wasm Workers: posted functions, a wait that does not block, and the end of one that spins.
#include <emscripten/console.h>
#include <emscripten/wasm_worker.h>

static emscripten_lock_t lock = EMSCRIPTEN_LOCK_T_STATIC_INITIALIZER;
static _Thread_local int own = 5;

static void on_lock(volatile void* address, uint32_t value, ATOMICS_WAIT_RESULT_T result,
                    void* text) {
  emscripten_outf("%s: %d, own %d", (char*)text, result, own);
  emscripten_terminate_all_wasm_workers();
}

static void report(int id, double sum) {
  emscripten_outf("worker %d got %d", id, (int)sum);
}

static void work(double first, double second) {
  own += emscripten_current_thread_is_wasm_worker();
  emscripten_wasm_worker_post_function_sig(EMSCRIPTEN_WASM_WORKER_ID_PARENT, report, "id",
                                           emscripten_wasm_worker_self_id(), first + second + own);
  emscripten_lock_release(&lock);
  for (volatile int busy = 1; busy;) {
  }
}

static void begin(void) {
  emscripten_lock_try_acquire(&lock);
  emscripten_wasm_worker_post_function_vdd(emscripten_malloc_wasm_worker(4096), work, 1.5, 2.5);
}

int main(void) {
  begin();
  emscripten_lock_async_acquire(&lock, on_lock, "locked", EMSCRIPTEN_WAIT_ASYNC_INFINITY);
}
