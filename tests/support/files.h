// Files for tests. Every function throws std::runtime_error when it fails, which fails the test.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace backstop::test {

std::string read_file(const std::string& path);

/// A new, empty folder that is removed with all its contents when this object goes.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::string& path() const { return path_; }
  std::string path(std::string_view relative) const;

  /// Creates a file and the folders above it, and returns its absolute path.
  std::string write(std::string_view relative, std::string_view contents) const;
  std::string write(std::string_view relative, std::span<const uint8_t> contents) const;

 private:
  std::string path_;
};

}  // namespace backstop::test
