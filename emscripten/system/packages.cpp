#include "emscripten/system/packages.h"

#include <backstop/error.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "emscripten/program/guest.h"
#include "emscripten/system/lz4.h"
#include "emscripten/system/system.h"

namespace backstop::emscripten {
namespace {

using wasi::Pointer;

// The table has a name, a size and an address for each file, and ends with a null name.
void load_table(FileSystem& files, const GuestMemory& memory, uint64_t table,
                posix::Waiter& waiter) {
  for (uint64_t row = table; memory.word(row) != 0; row += memory.words(3)) {
    const auto bytes =
        memory.bytes(memory.word(row + memory.words(2)), memory.word(row + memory.words(1)));
    const std::string_view contents{reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    posix::RegularFile& file = files.add_packaged_file(memory.c_string(memory.word(row)));
    posix::require(file.write(contents, 0) == contents.size(), ENOSPC);
    waiter.check_interruption();
  }
}

wasi::NoResult load_embedded_files(SystemCall& call, Pointer table) {
  load_table(call.files(), GuestMemory{call.caller().memory()}, rt::raw(table), call);
  return {};
}

// The unpacked bytes of a package.
class Contents {
 public:
  Contents(posix::File& data, std::span<const Chunk> chunks) : data_(data), chunks_(chunks) {}

  // Some of those from `offset` on. Empty if the package is too short, or damaged.
  std::string read(uint64_t offset, uint64_t most) const {
    constexpr uint64_t step = uint64_t{1} << 20U;
    if (chunks_.empty()) {
      return read_stored(offset, std::min(most, step));
    }
    const uint64_t index = offset / Chunk::unpacked_size;
    if (index >= chunks_.size()) {
      return {};
    }
    const Chunk& chunk = chunks_[index];
    std::string bytes = read_stored(chunk.start, std::min(chunk.size, 2 * Chunk::unpacked_size));
    if (chunk.is_compressed) {
      bytes = unpack_lz4(bytes, Chunk::unpacked_size).value_or("");
    }
    return bytes.substr(std::min(offset % Chunk::unpacked_size, bytes.size()), most);
  }

 private:
  std::string read_stored(uint64_t offset, uint64_t size) const {
    std::string bytes(size, '\0');
    bytes.resize(data_.read_all(bytes, static_cast<int64_t>(offset)));
    return bytes;
  }

  posix::File& data_;
  std::span<const Chunk> chunks_;
};

// Returns whether the package holds all of the file.
bool extract(const Contents& package, const PackagedFile& file, posix::RegularFile& target) {
  for (uint64_t offset = file.start; offset < file.end; offset = file.start + target.size()) {
    const std::string piece = package.read(offset, file.end - offset);
    if (piece.empty()) {
      return false;
    }
    posix::require(target.write(piece, target.size()) == piece.size(), ENOSPC);
  }
  return true;
}

void preload(FileSystem& files, const Package& package, const std::string& path) {
  const auto problem = [&](std::string_view cause) {
    return InvalidModule(
        fmt::format("cannot load the --preload-file package '{}': {}", printable(path), cause));
  };
  try {
    // A symbolic link that came with the program could name any file of the host.
    const int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    posix::UniqueFd opened(posix::checked(::open(path.c_str(), flags)));
    posix::HostFile data(std::move(opened), 0, posix::Access::read_only);
    const Contents contents{data, package.chunks};
    for (const std::string& folder : package.folders) {
      files.add_packaged_folder(folder);
    }
    // Files do not overlap, so each byte is extracted once at most.
    uint64_t end = 0;
    for (const PackagedFile& file : package.files) {
      if (file.start < end || !extract(contents, file, files.add_packaged_file(file.path))) {
        throw problem("it does not match the script");
      }
      end = file.end;
    }
  } catch (const posix::CallError& failure) {
    throw problem(failure.error == ENOSPC ? "it does not fit in the memory limit"
                                          : posix::describe(failure));
  }
}

}  // namespace

void preload_packages(FileSystem& files, std::span<const Package> packages,
                      const std::string& script_path) {
  for (const Package& package : packages) {
    std::filesystem::path path = std::filesystem::weakly_canonical(script_path);
    preload(files, package, path.replace_filename(package.file_name));
  }
}

void load_early_embedded_files(FileSystem& files, const Script& script,
                               const Instance& instance) try {
  const auto table = script.address_of("__emscripten_embedded_file_data");
  const rt::Module& module = module_of(instance);
  if (table && is_wasm32(module) && !imports_any(module, "_emscripten_fs_load_embedded_files")) {
    posix::Waiter waiter;
    load_table(files, memory_of(instance), *table, waiter);
  }
} catch (const posix::CallError& failure) {
  throw LinkError{"cannot load the --embed-file files: " + describe(failure)};
}

std::span<const wasi::Binding> package_calls() {
  static constexpr std::array calls = {
      wasi::bind<load_embedded_files>("_emscripten_fs_load_embedded_files"),
  };
  return calls;
}

}  // namespace backstop::emscripten
