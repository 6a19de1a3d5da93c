#include "emscripten/type_info.h"

#include <algorithm>
#include <vector>

#include "runtime/module/printable.h"

namespace backstop::emscripten {
namespace {

// Real hierarchies are far smaller. A forged one may be circular.
constexpr size_t max_subobjects = 1024;
constexpr size_t max_name_size = 4096;

// A vtable has the type_info of its class just before the address that objects point to.
constexpr Address vtable_type_info_distance = 4;

namespace single_base {
constexpr std::string_view kind = "N10__cxxabiv120__si_class_type_infoE";
constexpr Address type_offset = 8;
}  // namespace single_base

namespace any_bases {
constexpr std::string_view kind = "N10__cxxabiv121__vmi_class_type_infoE";
constexpr Address count_offset = 12;
constexpr Address list_offset = 16;
}  // namespace any_bases

struct BaseEntry {
  static constexpr int32_t is_virtual = 1;
  static constexpr int32_t is_public = 2;
  static constexpr int offset_shift = 8;

  Address type_info;
  int32_t offset_and_flags;
};

struct Subobject {
  Address address;
  Address type_info;
};

std::string_view mangled_name(const Memory& memory, Address type_info) {
  const auto name = memory.read<Address>(type_info + type_name_offset);
  const uint64_t room = memory.bytes().size() - std::min<uint64_t>(name, memory.bytes().size());
  const std::string_view text = memory.string(name, std::min(room, max_name_size));
  return text.substr(0, text.find('\0'));
}

// The name of the class of the type_info itself.
std::string_view kind_of(const Memory& memory, Address type_info) {
  const auto vtable = memory.read<Address>(type_info);
  return mangled_name(memory, memory.read<Address>(vtable - vtable_type_info_distance));
}

// The offset of a virtual base says where in the object's vtable its true offset is.
Address address_of_base(const Memory& memory, Address object, const BaseEntry& base) {
  const Address offset = base.offset_and_flags >> BaseEntry::offset_shift;
  if ((base.offset_and_flags & BaseEntry::is_virtual) == 0) {
    return object + offset;
  }
  return object + memory.read<Address>(memory.read<Address>(object) + offset);
}

void append_public_bases(const Memory& memory, Subobject derived, std::vector<Subobject>& list) {
  const std::string_view kind = kind_of(memory, derived.type_info);
  if (kind == single_base::kind) {
    list.push_back(
        {derived.address, memory.read<Address>(derived.type_info + single_base::type_offset)});
  }
  if (kind != any_bases::kind) {
    return;
  }
  const auto count = memory.read<uint32_t>(derived.type_info + any_bases::count_offset);
  for (uint32_t index = 0; index < std::min<size_t>(count, max_subobjects); ++index) {
    const auto base = memory.read<BaseEntry>(derived.type_info + any_bases::list_offset +
                                             index * sizeof(BaseEntry));
    if ((base.offset_and_flags & BaseEntry::is_public) != 0) {
      list.push_back({address_of_base(memory, derived.address, base), base.type_info});
    }
  }
}

}  // namespace

std::string type_name(const Memory& memory, Address type_info) {
  // Only symbols are demangled, so this asks for the symbol that holds the name.
  constexpr std::string_view symbol_prefix = "_ZTS";
  constexpr std::string_view demangled_prefix = "typeinfo name for ";
  const std::string mangled{mangled_name(memory, type_info)};
  const std::string symbol = rt::demangle(std::string{symbol_prefix} + mangled);
  return symbol.starts_with(demangled_prefix) ? symbol.substr(demangled_prefix.size()) : mangled;
}

std::optional<Address> find_base(const Memory& memory, Address object, Address type_info,
                                 std::string_view base) {
  std::vector<Subobject> list{{object, type_info}};
  for (size_t next = 0; next < std::min(list.size(), max_subobjects); ++next) {
    if (mangled_name(memory, list[next].type_info) == base) {
      return list[next].address;
    }
    append_public_bases(memory, list[next], list);
  }
  return std::nullopt;
}

}  // namespace backstop::emscripten
