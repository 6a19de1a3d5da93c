// The files around a fuzzed guest, and the checks that it stayed within its grants.
//
//   writable/   granted, and put back after each input
//   read-only/  granted, and watched for any change
//   outside/    not granted, and watched for any use
//   private/    the process's TMPDIR, which must stay empty
//   program/    for the files of the program itself
//
// Both grants hold symbolic links that lead out of them.
#pragma once

#include <backstop/wasi.h>

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "posix/unique_fd.h"
#include "tests/support/files.h"

namespace backstop::fuzz {

// Ends the process in a way that libFuzzer reports.
void require(bool condition, std::string_view finding);

class Sandbox {
 public:
  // The process has one, since it sets TMPDIR.
  static Sandbox& instance();

  [[nodiscard]] const test::TempDir& folder() const { return folder_; }
  [[nodiscard]] std::vector<DirectoryGrant> grants() const;

  // A status that was read from outside/ raises no event, but shows in the guest's memory.
  void check_memory(std::span<const uint8_t> memory) const;

  // Runs `guest` with a limit on the size of files, then checks what it has left behind.
  void run(const std::function<void()>& guest);

 private:
  Sandbox();

  void fill_grant(const std::string& name) const;
  void watch(const std::string& path, uint32_t events);
  void watch_tree(const std::string& name, uint32_t events);
  void check_watches() const;

  test::TempDir folder_;
  // The size of outside/secret: a number that the fuzzer cannot guess.
  uint64_t secret_size_;
  posix::UniqueFd watcher_;
  std::map<int, std::string> watched_paths_;
};

}  // namespace backstop::fuzz
