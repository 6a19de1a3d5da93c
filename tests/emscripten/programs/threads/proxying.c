// Work that is sent to a thread which is waiting in its event loop, and to the main thread in its.
#include <emscripten/eventloop.h>
#include <emscripten/proxying.h>
#include <emscripten/threading.h>
#include <pthread.h>
#include <stdio.h>

static em_proxying_queue* queue;
static pthread_t server;

static void* serve(void* unused) {
  emscripten_runtime_keepalive_push();
  return "served";
}

static void say_where(void* what) {
  const char* where = pthread_equal(pthread_self(), server) ? "the server" : "another";
  printf("%s on %s\n", (char*)what,
         emscripten_is_main_runtime_thread() ? "the main thread" : where);
}

static void stop_serving(void* unused) {
  emscripten_runtime_keepalive_pop();
}

int main(void) {
  queue = em_proxying_queue_create();
  pthread_create(&server, NULL, serve, NULL);
  emscripten_proxy_async(queue, server, say_where, "first");
  emscripten_proxy_sync(queue, server, say_where, "second");
  emscripten_proxy_sync(queue, emscripten_main_runtime_thread_id(), say_where, "third");
  say_where("main");
  emscripten_proxy_async(queue, server, stop_serving, NULL);
  void* result;
  pthread_join(server, &result);
  puts(result);
}
