#include "cli/hints.h"

#include <backstop/backtrace.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/report.h"

namespace backstop::cli {
namespace {

namespace fs = std::filesystem;

fs::path common_folder(std::span<const std::string> paths) {
  fs::path common = fs::path{paths.front()}.parent_path();
  for (const std::string& path : paths) {
    while (common.has_relative_path() && !path.starts_with(common.string() + '/')) {
      common = common.parent_path();
    }
  }
  return common;
}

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

void report_unsaved_files(std::span<const std::string> paths, const WasiOptions& options) {
  if (paths.empty()) {
    return;
  }
  const std::string others = paths.size() == 1 ? "" : fmt::format(" and {} more", paths.size() - 1);
  report(fmt::format("discarded \"{}\"{}, which the guest wrote in memory; --dir {} would keep {}",
                     printable(paths.front()), others,
                     printable(grant_for(common_folder(paths), options)),
                     paths.size() == 1 ? "it" : "them"));
}

}  // namespace backstop::cli
