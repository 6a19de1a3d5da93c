#include "emscripten/system/packages.h"

#include <backstop/error.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "emscripten/program/package_list.h"
#include "emscripten/system/system.h"

namespace backstop::emscripten {
namespace {

using wasi::Pointer;

// The table has a name, a size and an address for each file, and ends with a null name.
wasi::NoResult load_embedded_files(SystemCall& call, Pointer table) {
  wasi::RecordReader reader(call, table);
  for (auto name = reader.next<Pointer>(); name != Pointer::null; name = reader.next<Pointer>()) {
    const auto size = reader.next<wasi::Size>();
    const std::span<char> contents = call.bytes(reader.next<Pointer>(), size);
    call.files()
        .create_packaged_file(wasi::CPath(call, name))
        ->write_all({contents.data(), contents.size()}, 0);
    call.check_interruption();
  }
  return {};
}

// Returns whether the package holds all of the file.
bool extract(posix::File& package, const PackagedFile& file, posix::File& target) {
  constexpr uint64_t step = uint64_t{1} << 20U;
  std::string piece;
  for (uint64_t offset = file.start; offset < file.end; offset += piece.size()) {
    piece.resize(std::min(file.end - offset, step));
    if (package.read_all(piece, static_cast<int64_t>(offset)) != piece.size()) {
      return false;
    }
    target.write_all(piece, static_cast<int64_t>(offset - file.start));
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
    // Files do not overlap, so what is extracted is no larger than the package.
    uint64_t end = 0;
    for (const PackagedFile& file : package.files) {
      if (file.start < end || !extract(data, file, *files.create_packaged_file(file.path))) {
        throw problem("it does not match the script");
      }
      end = file.end;
    }
  } catch (const posix::CallError& failure) {
    throw problem(posix::describe(failure));
  }
}

}  // namespace

void preload_packages(FileSystem& files, std::string_view script, const std::string& script_path) {
  for (const Package& package : list_packages(script)) {
    std::filesystem::path path = std::filesystem::weakly_canonical(script_path);
    preload(files, package, path.replace_filename(package.file_name));
  }
}

std::span<const wasi::Binding> package_calls() {
  static constexpr std::array calls = {
      wasi::bind<load_embedded_files>("_emscripten_fs_load_embedded_files"),
  };
  return calls;
}

}  // namespace backstop::emscripten
