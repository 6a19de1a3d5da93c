// The core of the embedding API. These parts are included by name, so that their common words do
// not clash with a host's own:
//
//   task.h                      calls that can be suspended
//   budget.h                    fuel and deadlines
//   snapshot.h linked_module.h  fast instances
//   object.h                    structs and arrays
//   wasi.h emscripten.h         the hosts for programs
//   library.h                   C libraries as guests
#pragma once

// IWYU pragma: begin_exports
#include <backstop/backtrace.h>
#include <backstop/caller.h>
#include <backstop/engine.h>
#include <backstop/error.h>
#include <backstop/exception.h>
#include <backstop/func.h>
#include <backstop/global.h>
#include <backstop/instance.h>
#include <backstop/linker.h>
#include <backstop/memory.h>
#include <backstop/module.h>
#include <backstop/result.h>
#include <backstop/shared_memory.h>
#include <backstop/store.h>
#include <backstop/table.h>
#include <backstop/tag.h>
#include <backstop/thread.h>
#include <backstop/types.h>
#include <backstop/value.h>
// IWYU pragma: end_exports
