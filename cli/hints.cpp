#include "cli/hints.h"

#include <backstop/backtrace.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/report.h"

namespace backstop::cli {
namespace {

namespace fs = std::filesystem;

std::string grant_for(const fs::path& folder, const WasiOptions& options) {
  if (std::error_code ignored; folder.has_relative_path() && fs::is_directory(folder, ignored)) {
    return folder;
  }
  // A guest without grants starts in the root, and makes its own folders there.
  const bool has_grants = options.allow_all || !options.directories.empty();
  return ".::" + (has_grants ? folder.string() : "/");
}

}  // namespace

void suggest_grant(const Module& module, const WasiOptions& options, const Wasi& guest) {
  constexpr std::string_view remedy = "--dir grants access to a directory";
  if (const auto path = guest.denied_path()) {
    report(fmt::format("the guest was denied \"{}\"; {}", printable(*path), remedy));
    return;
  }
  // WASI's C library refuses a path outside the grants by itself, so the host never learns which.
  const bool opens_files = std::ranges::count(module.imports(), "path_open", &Import::name) != 0;
  if (opens_files && options.directories.empty() && !options.allow_all) {
    report(fmt::format("the guest could not have opened any file; {}", remedy));
  }
}

void report_unsaved_files(const UnsavedFiles& files, const WasiOptions& options) {
  if (files.count == 0) {
    return;
  }
  const std::string others = files.count == 1 ? "" : fmt::format(" and {} more", files.count - 1);
  report(fmt::format("discarded \"{}\"{}, which the guest wrote in memory; --dir {} would keep {}",
                     printable(files.example), others,
                     printable(grant_for(files.directory, options)),
                     files.count == 1 ? "it" : "them"));
}

}  // namespace backstop::cli
