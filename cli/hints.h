// The lines that tell a user which grant a guest has lacked.
#pragma once

#include <backstop/emscripten.h>
#include <backstop/module.h>

namespace backstop::cli {

// For a guest that has failed. Says nothing unless a grant might have helped.
void suggest_grant(const Module& module, const WasiOptions& options, const Wasi& guest);

void report_unsaved_files(const UnsavedFiles& files, const WasiOptions& options);

}  // namespace backstop::cli
