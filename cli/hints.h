// The lines that tell a user which grant a guest has lacked.
#pragma once

#include <backstop/module.h>
#include <backstop/wasi.h>

#include <span>
#include <string>

namespace backstop::cli {

// For a guest that has failed. Says nothing unless a grant might have helped.
void suggest_grant(const Module& module, const WasiOptions& options, const Wasi& guest);

// `paths` are those of the files that the guest has left in memory.
void report_unsaved_files(std::span<const std::string> paths, const WasiOptions& options);

}  // namespace backstop::cli
