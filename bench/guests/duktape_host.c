// duktape_host ROUNDS: runs the JavaScript on stdin, with `rounds` set, and prints its last value.

#include "duktape.h"
#include "workload.h"

int main(int argc, char** argv) {
  duk_context* context = duk_create_heap_default();
  duk_push_int(context, number_argument(argc, argv, 1));
  duk_put_global_string(context, "rounds");

  char buffer[BUFSIZ];
  duk_idx_t pieces = 0;
  for (size_t size; (size = fread(buffer, 1, sizeof buffer, stdin)) > 0; ++pieces) {
    duk_push_lstring(context, buffer, size);
  }
  duk_concat(context, pieces);

  const int failed = duk_peval(context) != 0;
  fprintf(failed ? stderr : stdout, "%s\n", duk_safe_to_string(context, -1));
  duk_destroy_heap(context);
  return failed;
}
