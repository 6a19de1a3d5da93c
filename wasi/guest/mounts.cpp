#include "wasi/guest/mounts.h"

#include "posix/tree/path.h"
#include "wasi/guest/process.h"

namespace backstop::wasi {

bool keeps_host_path(const DirectoryGrant& grant) {
  return grant.guest_path == grant.host_path;
}

std::string mount_path_of(const DirectoryGrant& grant) {
  const bool needs_base = keeps_host_path(grant) && !grant.host_path.starts_with('/');
  return normal_path((needs_base ? host_working_directory() : "") + '/' + grant.guest_path);
}

}  // namespace backstop::wasi
