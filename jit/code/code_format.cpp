#include "jit/code/code_format.h"

#include <algorithm>
#include <type_traits>

#include "runtime/module/binary_reader.h"
#include "runtime/module/binary_writer.h"

namespace backstop::jit {
namespace {

// As they are in memory, since the same build reads them.
template <typename Element>
void write_array(std::vector<uint8_t>& bytes, const std::vector<Element>& elements) {
  static_assert(std::has_unique_object_representations_v<Element>);
  const auto* first = reinterpret_cast<const uint8_t*>(elements.data());
  const size_t size = elements.size() * sizeof(Element);
  rt::write_unsigned(bytes, size);
  bytes.insert(bytes.end(), first, first + size);
}

template <typename Element>
void read_array(rt::BinaryReader& reader, std::vector<Element>& elements) {
  const rt::Bytes bytes = reader.read_sized();
  elements.resize(bytes.size() / sizeof(Element));
  std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(elements.data()));
}

}  // namespace

CodeFormat::CodeFormat(const rt::Module& module) : module_(module) {
  for (const rt::TypeIndex type : module.types.indices()) {
    type_at_.emplace(reinterpret_cast<uintptr_t>(module.types[type].get()), type);
  }
}

std::vector<uint8_t> CodeFormat::encode(const MachineCode& code) const {
  std::vector<uint8_t> bytes;
  const auto put = [&bytes](auto... numbers) { (rt::write_unsigned(bytes, numbers), ...); };
  put(code.checked_entry, code.direct_entry, code.frames.frame_size);
  write_array(bytes, code.bytes);

  put(code.relocations.size());
  for (const auto& [kind, offset, value] : code.relocations) {
    put(raw(kind), offset, kind == Relocation::Kind::type ? raw(type_at_.at(value)) : value);
  }
  write_array(bytes, code.frames.points);
  write_array(bytes, code.frames.inlined);
  return bytes;
}

MachineCode CodeFormat::decode(rt::Bytes bytes) const {
  rt::BinaryReader reader{bytes, {}};
  MachineCode code;
  code.checked_entry = reader.read_u32();
  code.direct_entry = reader.read_u32();
  code.frames.frame_size = reader.read_u32();
  read_array(reader, code.bytes);

  code.relocations.resize(reader.read_count());
  for (Relocation& relocation : code.relocations) {
    relocation = {Relocation::Kind{reader.read_byte()}, reader.read_u32(), reader.read_u64()};
    if (relocation.kind == Relocation::Kind::type) {
      const auto type = static_cast<rt::TypeIndex>(relocation.value);
      relocation.value = reinterpret_cast<uintptr_t>(module_.types[type].get());
    }
  }
  read_array(reader, code.frames.points);
  read_array(reader, code.frames.inlined);
  return code;
}

}  // namespace backstop::jit
