// The whole embedding API. The hosts for WASI and Emscripten are in <backstop/wasi.h> and
// <backstop/emscripten.h>.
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
