#include "jit/code/code_format.h"

#include "runtime/module/binary_reader.h"
#include "runtime/module/binary_writer.h"

namespace backstop::jit {

CodeFormat::CodeFormat(const rt::Module& module) : module_(module) {
  for (const rt::TypeIndex type : module.types.indices()) {
    type_at_.emplace(reinterpret_cast<uintptr_t>(module.types[type].get()), type);
  }
}

std::vector<uint8_t> CodeFormat::encode(const MachineCode& code) const {
  std::vector<uint8_t> bytes;
  const auto put = [&bytes](auto... numbers) { (rt::write_unsigned(bytes, numbers), ...); };
  put(code.checked_entry, code.direct_entry, code.frames.frame_size, code.bytes.size());
  bytes.insert(bytes.end(), code.bytes.begin(), code.bytes.end());

  put(code.relocations.size());
  for (const auto& [kind, offset, value] : code.relocations) {
    put(raw(kind), offset, kind == Relocation::Kind::type ? raw(type_at_.at(value)) : value);
  }
  put(code.frames.points.size());
  for (const FrameMap::Point& point : code.frames.points) {
    put(point.offset, raw(point.site));
  }
  put(code.frames.sites.size());
  for (const ir::Site& site : code.frames.sites) {
    put(raw(site.offset), raw(site.inlined_at), site.is_substitute ? 1U : 0U);
  }
  return bytes;
}

MachineCode CodeFormat::decode(rt::Bytes bytes) const {
  rt::BinaryReader reader{bytes, {}};
  MachineCode code;
  code.checked_entry = reader.read_u32();
  code.direct_entry = reader.read_u32();
  code.frames.frame_size = reader.read_u32();
  const rt::Bytes instructions = reader.read_sized();
  code.bytes.assign(instructions.begin(), instructions.end());

  code.relocations.resize(reader.read_count());
  for (Relocation& relocation : code.relocations) {
    relocation = {Relocation::Kind{reader.read_byte()}, reader.read_u32(), reader.read_u64()};
    if (relocation.kind == Relocation::Kind::type) {
      const auto type = static_cast<rt::TypeIndex>(relocation.value);
      relocation.value = reinterpret_cast<uintptr_t>(module_.types[type].get());
    }
  }
  code.frames.points.resize(reader.read_count());
  for (FrameMap::Point& point : code.frames.points) {
    point = {reader.read_u32(), ir::SiteId{reader.read_u32()}};
  }
  code.frames.sites.resize(reader.read_count(), {});
  for (ir::Site& site : code.frames.sites) {
    site = {rt::CodeOffset{reader.read_u32()}, ir::SiteId{reader.read_u32()},
            reader.read_u32() != 0};
  }
  return code;
}

}  // namespace backstop::jit
