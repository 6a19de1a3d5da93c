// mmap of files. A linear memory cannot share pages with one, so a mapping is a copy in the guest's
// heap, which msync and munmap write back if it is shared and writable.

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>

#include "emscripten/system/system.h"

namespace backstop::emscripten {
namespace {

using posix::Fd;
using posix::require;
using wasi::Out;
using wasi::Pointer;
using wasi::Size;

// This runs the guest, which may change its memory and descriptors.
Pointer allocate_pages(const SystemCall& call, uint64_t size) {
  const Instance instance = call.caller().instance();
  constexpr std::string_view allocator = "emscripten_builtin_memalign";
  require(instance.find(allocator).has_value(), ENOMEM);
  if (call.width() == wasi::Width::bits64) {
    return Pointer{instance.func<uint64_t(uint64_t, uint64_t)>(allocator)(page_size, size)};
  }
  require(size <= UINT32_MAX, ENOMEM);
  return Pointer{instance.func<uint32_t(uint32_t, uint32_t)>(allocator)(page_size, size)};
}

void map_file(SystemCall& call, Size size, int32_t protection, int32_t flags, Fd fd, int64_t offset,
              Out<int32_t> is_allocated, Out<Pointer> result) {
  const posix::Descriptor descriptor = call.descriptors().get(fd);
  const bool writes_back = (protection & PROT_WRITE) != 0 && (flags & MAP_TYPE) != MAP_PRIVATE;
  const posix::Rights needed =
      posix::right::fd_read | (writes_back ? posix::right::fd_write : posix::right::none);
  require(size != Size{0} && offset >= 0, EINVAL);
  require(S_ISREG(descriptor.file->status().st_mode), ENODEV);
  require((descriptor.rights & needed) == needed, EACCES);
  // Each of these keeps a descriptor of the host open.
  require(!writes_back || call.system().mapped_files.size() < call.descriptors().limit(), ENOMEM);

  const Size rounded{wasi::align_up(static_cast<uint64_t>(size), page_size)};
  require(rounded >= size, ENOMEM);
  const Pointer address = allocate_pages(call, static_cast<uint64_t>(rounded));
  require(address != Pointer::null, ENOMEM);

  const std::span<char> pages = call.bytes(address, rounded);
  const size_t filled = descriptor.file->read_all(call.bytes(address, size), offset);
  std::ranges::fill(pages.subspan(filled), 0);
  if (writes_back) {
    call.system().mapped_files[address] = descriptor.file;
  }
  is_allocated.set(1);
  result.set(address);
}

void sync_mapping(SystemCall& call, Pointer address, Size size, int32_t /*protection*/,
                  int32_t /*flags*/, Fd /*fd*/, int64_t offset) {
  const auto mapping = call.system().mapped_files.find(address);
  if (mapping == call.system().mapped_files.end()) {
    return;
  }
  require(offset >= 0, EINVAL);
  posix::File& file = *mapping->second;
  // A mapping never makes its file longer.
  const auto in_file = static_cast<Size>(std::max<int64_t>(file.status().st_size - offset, 0));
  const std::span<char> contents = call.bytes(address, std::min(size, in_file));

  // With O_APPEND, Linux would ignore the offset.
  const int flags = file.flags();
  file.set_flags(flags & ~O_APPEND);
  try {
    file.write_all({contents.data(), contents.size()}, offset);
  } catch (const posix::CallError&) {
    file.set_flags(flags);
    throw;
  }
  file.set_flags(flags);
}

void unmap_file(SystemCall& call, Pointer address, Size size, int32_t protection, int32_t flags,
                Fd fd, int64_t offset) {
  sync_mapping(call, address, size, protection, flags, fd, offset);
  call.system().mapped_files.erase(address);
}

}  // namespace

std::span<const wasi::Binding> mapping_calls() {
  static constexpr std::array calls = {
      wasi::bind<map_file>("_mmap_js"),
      wasi::bind<sync_mapping>("_msync_js"),
      wasi::bind<unmap_file>("_munmap_js"),
  };
  return calls;
}

}  // namespace backstop::emscripten
