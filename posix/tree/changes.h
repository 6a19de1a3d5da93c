// The operations on a tree's entries that have rules beyond those of one folder: about mounts,
// trailing slashes, and moves from one volume to another.
#pragma once

#include <string>

#include "posix/tree/tree.h"

namespace backstop::posix {

/// Fails with ENOTDIR if the path ended in a slash, and names something else than a directory.
void check_trailing_slash(const Entry& entry);

/// Takes the flags of open(2).
Descriptor open(const Entry& entry, int flags, mode_t mode);
/// Makes a file of the type in `mode`.
void create(const Entry& entry, mode_t mode, dev_t device);
void create_symbolic_link(const Entry& entry, const std::string& target);
void unlink(const Entry& entry);
void remove_directory(const Tree& tree, const Entry& entry);
/// Files, links and directories can move between memory and the host too, as copies.
void rename(const Tree& tree, const Entry& from, const Entry& to, Waiter& waiter);

}  // namespace backstop::posix
