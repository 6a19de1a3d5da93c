// The flags and structures of Emscripten's libc. Its constants are those of Linux on x86, and of
// the ones used here only the O_* flags differ on other processors (posix/open_flags.h).
#pragma once

#include <sys/stat.h>

#include <cstdint>

#include "emscripten/system/system.h"

namespace backstop::emscripten {

/// Two timespec, or the present time for a null pointer.
posix::FileTimes read_file_times(const SystemCall& call, wasi::Pointer address);

void write_stat(const SystemCall& call, wasi::Pointer address, const struct stat& status);

void write_statfs(const SystemCall& call, wasi::Pointer address, const struct statvfs& volume);

/// Files seem to belong to user and group 0, who the guest is told that it is. In a grant they stay
/// theirs; in memory a change succeeds and has no effect, as under Node.
void require_same_owner(int32_t user, int32_t group);

}  // namespace backstop::emscripten
