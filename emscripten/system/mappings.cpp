#include "emscripten/system/mappings.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <utility>

#include "emscripten/system/system.h"

namespace backstop::emscripten {
namespace {

using posix::Fd;
using posix::require;
using wasi::bind;
using wasi::Out;
using wasi::Pointer;
using wasi::Size;

constexpr uint64_t file_page_size = 4096;

std::vector<size_t> digests_of(std::string_view contents) {
  std::vector<size_t> digests;
  for (uint64_t start = 0; start < contents.size(); start += file_page_size) {
    digests.push_back(std::hash<std::string_view>{}(contents.substr(start, file_page_size)));
  }
  return digests;
}

// This runs the guest, which may change its memory and descriptors.
Pointer allocate_pages(const SystemCall& call, uint64_t size) {
  const posix::Waiter::Pause pause{call};
  const Instance instance = call.main_instance();
  constexpr std::string_view allocator = "emscripten_builtin_memalign";
  require(instance.find(allocator).has_value(), ENOMEM);
  if (call.width() == wasi::Width::bits64) {
    return Pointer{instance.func<uint64_t(uint64_t, uint64_t)>(allocator)(page_size, size)};
  }
  require(size <= UINT32_MAX, ENOMEM);
  return Pointer{instance.func<uint32_t(uint32_t, uint32_t)>(allocator)(page_size, size)};
}

Pointer map(SystemCall& call, Size size, int32_t protection, int32_t flags, Fd fd, int64_t offset) {
  const posix::Descriptor descriptor = call.descriptors().get(fd);
  const bool writes_back = (protection & PROT_WRITE) != 0 && (flags & MAP_TYPE) != MAP_PRIVATE;
  const posix::Rights needed =
      posix::right::fd_read | (writes_back ? posix::right::fd_write : posix::right::none);
  require(size != Size{0} && offset >= 0, EINVAL);
  require(S_ISREG(descriptor.file->status().st_mode), ENODEV);
  require((descriptor.rights & needed) == needed, EACCES);

  const Size rounded{wasi::align_up(static_cast<uint64_t>(size), page_size)};
  require(rounded >= size, ENOMEM);
  const Pointer address = allocate_pages(call, static_cast<uint64_t>(rounded));
  require(address != Pointer::null, ENOMEM);

  const std::span<char> pages = call.bytes(address, rounded);
  const size_t filled = descriptor.file->read_all(call.bytes(address, size), offset);
  std::ranges::fill(pages.subspan(filled), 0);
  if (writes_back) {
    // An allocator that ignores the alignment could make the host keep any number of these.
    require(rt::raw(address) % page_size == 0, ENOMEM);
    const std::string_view contents{pages.data(), rt::raw(size)};
    call.mappings().insert_or_assign(
        address, Mapping{contents, descriptor.file, offset, digests_of(contents)});
  }
  return address;
}

void write_changed_pages(Mapping& mapping, uint64_t size) {
  // A mapping never makes its file longer.
  const uint64_t in_file = std::max<int64_t>(mapping.file->status().st_size - mapping.offset, 0);
  const std::string_view contents = mapping.contents;
  const std::vector<size_t> digests = digests_of(contents);
  for (uint64_t start = 0; start < std::min({size, uint64_t{contents.size()}, in_file});
       start += file_page_size) {
    const size_t page = start / file_page_size;
    if (digests[page] != mapping.digests[page]) {
      mapping.file->write_all(contents.substr(start, std::min(file_page_size, in_file - start)),
                              mapping.offset + static_cast<int64_t>(start));
      mapping.digests[page] = digests[page];
    }
  }
}

void write_back(Mapping& mapping, uint64_t size) {
  posix::File& file = *mapping.file;
  // With O_APPEND, Linux would ignore the offset.
  const int flags = file.flags();
  file.set_flags(flags & ~O_APPEND);
  try {
    write_changed_pages(mapping, size);
  } catch (const posix::CallError&) {
    file.set_flags(flags);
    throw;
  }
  file.set_flags(flags);
}

template <typename Offset>
void map_file(SystemCall& call, Size size, int32_t protection, int32_t flags, Fd fd, Offset offset,
              Out<int32_t> is_allocated, Out<Pointer> result) {
  result.set(map(call, size, protection, flags, fd, offset));
  is_allocated.set(1);
}

// The form of early releases, which have 32-bit pointers.
uint32_t map_file_to_result(SystemCall& call, Size size, int32_t protection, int32_t flags, Fd fd,
                            uint32_t offset, Out<int32_t> is_allocated) {
  const Pointer address = map(call, size, protection, flags, fd, offset);
  is_allocated.set(1);
  return static_cast<uint32_t>(address);
}

// The earliest has a hint for the address too, and some releases a parameter that the C library
// does not pass.
template <typename... Unused>
uint32_t map_file_near(SystemCall& call, Pointer /*hint*/, Size size, int32_t protection,
                       int32_t flags, Fd fd, uint32_t offset, Out<int32_t> is_allocated,
                       Unused... /*unused*/) {
  return map_file_to_result(call, size, protection, flags, fd, offset, is_allocated);
}

// The rest of the parameters repeat what the mapping was made with.
template <typename... Known>
void sync_mapping(SystemCall& call, Pointer address, Size size, Known... /*known*/) {
  Mappings& mappings = call.mappings();
  if (const auto mapping = mappings.find(address); mapping != mappings.end()) {
    write_back(mapping->second, rt::raw(size));
  }
}

template <typename... Known>
void unmap_file(SystemCall& call, Pointer address, Size size, Known... /*known*/) {
  sync_mapping(call, address, size);
  call.mappings().erase(address);
}

}  // namespace

void close_mappings(Mappings& mappings) {
  for (auto& [address, mapping] : std::exchange(mappings, {})) {
    try {
      write_back(mapping, mapping.contents.size());
    } catch (const posix::CallError&) {
      continue;  // There is nobody left to tell.
    }
  }
}

std::span<const wasi::Binding> mapping_calls() {
  static constexpr std::array calls = {
      bind<map_file<int64_t>>("_mmap_js"),
      bind<sync_mapping<int32_t, int32_t, Fd, int64_t>>("_msync_js"),
      bind<unmap_file<int32_t, int32_t, Fd, int64_t>>("_munmap_js"),
      // The forms in 3.1 releases.
      bind<map_file<uint32_t>>("_mmap_js"),
      bind<map_file_to_result>("_mmap_js"),
      bind<sync_mapping<int32_t, Fd>>("_msync_js"),
      bind<sync_mapping<int32_t, int32_t, Fd, uint32_t>>("_msync_js"),
      bind<unmap_file<int32_t, int32_t, Fd, uint32_t>>("_munmap_js"),
  };
  return calls;
}

std::span<const wasi::Binding> early_mapping_calls() {
  static constexpr std::array calls = {
      bind<map_file_near<>>("_mmap_js"),
      bind<map_file_near<int32_t>>("_mmap_js"),
  };
  return calls;
}

}  // namespace backstop::emscripten
