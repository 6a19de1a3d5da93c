#include "emscripten/program/release.h"

#include "emscripten/program/abi.h"

namespace backstop::emscripten {
namespace {

// The table. Each row is named after a release that has it, and neighbours are alike.
// clang-format off
//                               time  padded  count  early   library
//                               size  stat    size   mmap    flags name
constexpr Release release_3_1_6 {4,    true,   4,     true,   20,   44};
constexpr Release release_3_1_30{8,    true,   4,     false,  4,    28};
constexpr Release release_4_0_9 {8,    false,  4,     false,  4,    36};
constexpr Release release_6     {8,    false,  8,     false,  4,    36};
// clang-format on

// The inode number comes last in `struct stat`, and a script writes it in one or two steps.
constexpr uint32_t last_stat_offset_with_short_time = 84;
constexpr uint32_t last_stat_offset_without_padding = 92;
constexpr uint32_t last_statfs_offset_with_short_counts = 44;

// Only while time_t had 32 bits did the script define these.
constexpr std::string_view early_imports =
    "__syscall_open __syscall_fstatat64 time gettimeofday clock_gettime _dlinit";
constexpr std::string_view late_imports =
    "__syscall_umask __syscall_poll_nonblocking __syscall_getuid32 __syscall_pipe2";

}  // namespace

const Release& release_of(const rt::Module& module, const Script* script) {
  // Closure renames the variables and `bsize`, but not `dev` and `files`.
  const auto last_offset = [&](std::string_view first_field, std::string_view lasting_field) {
    if (script == nullptr || !is_wasm32(module)) {
      return uint32_t{0};
    }
    return script->remember(first_field, [&] {
      const uint32_t offset = script->last_offset_after(first_field);
      return offset != 0 ? offset : script->last_offset_after_field(lasting_field);
    });
  };
  if (const uint32_t offset = last_offset("stat.dev", ".dev"); offset == 0) {
    if (imports_any(module, early_imports)) {
      return release_3_1_6;
    }
  } else if (offset <= last_stat_offset_with_short_time) {
    return release_3_1_6;
  } else if (offset > last_stat_offset_without_padding) {
    return release_3_1_30;
  }
  const uint32_t offset = last_offset("stats.bsize", ".files");
  const bool is_late = offset == 0 ? imports_any(module, late_imports)
                                   : offset > last_statfs_offset_with_short_counts;
  return is_late ? release_6 : release_4_0_9;
}

}  // namespace backstop::emscripten
