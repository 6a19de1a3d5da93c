// Reads the list of --preload-file packages from the text of a glue script, without running it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace backstop::emscripten {

struct PackagedFile {
  std::string path;
  /// Its bytes in the package. `start` is at most `end`.
  uint64_t start;
  uint64_t end;
};

/// With -sLZ4, a package is a series of these. Each but the last holds `unpacked_size` bytes.
struct Chunk {
  static constexpr uint64_t unpacked_size = 2048;

  uint64_t start;
  uint64_t size;
  bool is_compressed;
};

struct Package {
  /// The name of a .data file beside the script. A script cannot name any other file of the host.
  std::string file_name;
  std::vector<PackagedFile> files;
  /// Folders that exist even if they are empty.
  std::vector<std::string> folders;
  /// Empty unless it is compressed.
  std::vector<Chunk> chunks;
};

/// Throws InvalidModule for a list that is damaged, or of a kind that needs JavaScript.
std::vector<Package> list_packages(std::string_view script);

}  // namespace backstop::emscripten
