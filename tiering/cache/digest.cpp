#include "tiering/cache/digest.h"

// OpenSSL's newer interface first loads its providers, which takes longer than a small module runs.
#define OPENSSL_SUPPRESS_DEPRECATED

#include <link.h>
#include <openssl/sha.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "runtime/module/parallel.h"

namespace backstop::tiering {
namespace {

using Segment = ElfW(Phdr);
using Note = ElfW(Nhdr);

rt::Bytes contents_of(const dl_phdr_info& object, const Segment& segment) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
  return {reinterpret_cast<const uint8_t*>(object.dlpi_addr + segment.p_vaddr), segment.p_memsz};
}

rt::Bytes find_build_id(rt::Bytes notes, size_t alignment) {
  const auto aligned = [alignment](size_t size) { return size + (0 - size) % alignment; };
  while (notes.size() >= sizeof(Note)) {
    const auto& note = *reinterpret_cast<const Note*>(notes.data());
    const std::string_view owner = reinterpret_cast<const char*>(&notes[sizeof(Note)]);
    const size_t start = aligned(sizeof(Note) + note.n_namesz);
    if (note.n_type == NT_GNU_BUILD_ID && owner == ELF_NOTE_GNU) {
      return notes.subspan(start, note.n_descsz);
    }
    notes = notes.subspan(std::min(notes.size(), aligned(start + note.n_descsz)));
  }
  return {};
}

int examine_object(dl_phdr_info* object, size_t /*size*/, void* result) {
  const std::span segments{object->dlpi_phdr, object->dlpi_phnum};
  const auto holds_this_code = [object](const Segment& segment) {
    const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
    return reinterpret_cast<uintptr_t>(&examine_object) - start < segment.p_memsz;
  };
  if (std::ranges::none_of(segments, holds_this_code)) {
    return 0;
  }
  rt::Bytes& id = *static_cast<rt::Bytes*>(result);
  for (const Segment& segment : segments) {
    if (segment.p_type == PT_NOTE && id.empty()) {
      id = find_build_id(contents_of(*object, segment), segment.p_align);
    }
  }
  return 1;
}

}  // namespace

Digest digest_of(std::initializer_list<rt::Bytes> parts) {
  SHA256_CTX state;
  SHA256_Init(&state);
  for (const rt::Bytes part : parts) {
    const uint64_t size = part.size();
    SHA256_Update(&state, &size, sizeof(size));
    SHA256_Update(&state, part.data(), size);
  }
  Digest digest;
  SHA256_Final(digest.data(), &state);
  return digest;
}

Digest digest_of_large(rt::Bytes bytes) {
  constexpr size_t piece_size = size_t{1} << 20;
  std::vector<Digest> digests((bytes.size() + piece_size - 1) / piece_size);
  rt::on_all_cores(digests.size(), [&](size_t piece) {
    const rt::Bytes rest = bytes.subspan(piece * piece_size);
    digests[piece] = digest_of({rest.first(std::min(rest.size(), piece_size))});
  });
  return digest_of({bytes_of(digests)});
}

rt::Bytes build_id() {
  rt::Bytes id;
  dl_iterate_phdr(examine_object, &id);
  return id;
}

}  // namespace backstop::tiering
