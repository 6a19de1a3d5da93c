// What -sWASMFS asks of the host. Such a module keeps all of its files itself, and copies the
// preloaded ones in when it starts.

#include <fcntl.h>

#include <array>

#include "emscripten/system/system.h"
#include "posix/tree/changes.h"
#include "posix/tree/path.h"

namespace backstop::emscripten {
namespace {

using wasi::bind;
using wasi::NoResult;
using wasi::Pointer;
using wasi::Size;

const std::string& at(const std::vector<std::string>& paths, uint32_t index) {
  posix::require(index < paths.size(), EINVAL);
  return paths[index];
}

std::shared_ptr<posix::File> open_file(const SystemCall& call, uint32_t index) {
  const FileSystem& files = call.files();
  return posix::open(files.resolve(at(files.packaged_files(), index)), O_RDONLY, 0).file;
}

NoResult write_text(const SystemCall& call, Pointer address, std::string_view text) {
  call.write(address, std::string{text} + '\0');
  return {};
}

uint32_t count_files(SystemCall& call) {
  return call.files().packaged_files().size();
}

uint32_t count_folders(SystemCall& call) {
  return call.files().packaged_folders().size();
}

NoResult get_file_path(SystemCall& call, uint32_t index, Pointer result) {
  return write_text(call, result, at(call.files().packaged_files(), index));
}

NoResult get_folder_parent(SystemCall& call, uint32_t index, Pointer result) {
  return write_text(call, result, posix::parent_path(at(call.files().packaged_folders(), index)));
}

NoResult get_folder_name(SystemCall& call, uint32_t index, Pointer result) {
  const std::string& path = at(call.files().packaged_folders(), index);
  return write_text(call, result, path.substr(path.rfind('/') + 1));
}

uint32_t get_file_mode(SystemCall& call, uint32_t index) {
  return open_file(call, index)->status().st_mode & posix::permission_bits;
}

Size get_file_size(SystemCall& call, uint32_t index) {
  return static_cast<Size>(open_file(call, index)->status().st_size);
}

NoResult copy_file(SystemCall& call, uint32_t index, Pointer result) {
  open_file(call, index)->read_all(call.bytes(result, get_file_size(call, index)), 0);
  return {};
}

// -1 at the end.
int32_t read_input_byte(SystemCall& call) {
  uint8_t byte = 0;
  const iovec buffer{&byte, 1};
  const std::shared_ptr<posix::File> input = call.descriptors().get(posix::Fd::input).file;
  return input->read({&buffer, 1}, std::nullopt, call) == 1 ? byte : -1;
}

}  // namespace

std::span<const wasi::Binding> wasmfs_calls() {
  static constexpr std::array calls = {
      bind<copy_file>("_wasmfs_copy_preloaded_file_data"),
      bind<count_folders>("_wasmfs_get_num_preloaded_dirs"),
      bind<count_files>("_wasmfs_get_num_preloaded_files"),
      bind<get_folder_name>("_wasmfs_get_preloaded_child_path"),
      bind<get_file_mode>("_wasmfs_get_preloaded_file_mode"),
      bind<get_file_size>("_wasmfs_get_preloaded_file_size"),
      bind<get_folder_parent>("_wasmfs_get_preloaded_parent_path"),
      bind<get_file_path>("_wasmfs_get_preloaded_path_name"),
      bind<read_input_byte>("_wasmfs_stdin_get_char"),
  };
  return calls;
}

}  // namespace backstop::emscripten
