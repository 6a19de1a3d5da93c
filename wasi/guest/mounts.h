// Where a grant appears in a guest's tree of files.
#pragma once

#include <backstop/wasi.h>

#include <string>

namespace backstop::wasi {

/// Whether the guest knows the directory by the host's name for it.
bool keeps_host_path(const DirectoryGrant& grant);

/// The normal path at which it is mounted.
std::string mount_path_of(const DirectoryGrant& grant);

}  // namespace backstop::wasi
