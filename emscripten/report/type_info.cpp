// A type_info is a vtable pointer and a name. For a class with one plain base, that base's
// type_info follows. With any other bases, 32 bits of flags and a 32-bit count follow, and then for
// each base its type_info and a word of offset and flags.

#include "emscripten/report/type_info.h"

#include <algorithm>
#include <vector>

#include "runtime/module/demangle.h"

namespace backstop::emscripten {
namespace {

// Real hierarchies are far smaller. A forged one may be circular.
constexpr size_t max_subobjects = 1024;
constexpr size_t max_name_size = 4096;

constexpr std::string_view single_base_kind = "N10__cxxabiv120__si_class_type_infoE";
constexpr std::string_view any_bases_kind = "N10__cxxabiv121__vmi_class_type_infoE";

constexpr int64_t is_virtual = 1;
constexpr int64_t is_public = 2;
constexpr int offset_shift = 8;

std::string_view mangled_name(const GuestMemory& memory, uint64_t type_info) {
  const uint64_t name = memory.word(type_info + memory.words(1));
  const uint64_t room = memory.bytes().size() - std::min(name, memory.bytes().size());
  const std::string_view text = memory.string(name, std::min(room, max_name_size));
  return text.substr(0, text.find('\0'));
}

// The name of the class of the type_info itself, whose own type_info precedes its vtable.
std::string_view kind_of(const GuestMemory& memory, uint64_t type_info) {
  return mangled_name(memory, memory.word(memory.word(type_info) - memory.words(1)));
}

// The offset of a virtual base says where in the object's vtable its true offset is.
uint64_t address_of_base(const GuestMemory& memory, uint64_t object, int64_t offset_and_flags) {
  const int64_t offset = offset_and_flags >> offset_shift;
  if ((offset_and_flags & is_virtual) == 0) {
    return object + offset;
  }
  return object + memory.signed_word(memory.word(object) + offset);
}

void append_public_bases(const GuestMemory& memory, TypedObject derived,
                         std::vector<TypedObject>& list) {
  const std::string_view kind = kind_of(memory, derived.type_info);
  const uint64_t after_name = derived.type_info + memory.words(2);
  if (kind == single_base_kind) {
    list.push_back({derived.address, memory.word(after_name)});
  }
  if (kind != any_bases_kind) {
    return;
  }
  const auto count = memory.read<uint32_t>(after_name + sizeof(uint32_t));
  for (uint32_t index = 0; index < count && index < max_subobjects; ++index) {
    const uint64_t base = after_name + 2 * sizeof(uint32_t) + index * memory.words(2);
    const int64_t offset_and_flags = memory.signed_word(base + memory.words(1));
    if ((offset_and_flags & is_public) != 0) {
      list.push_back(
          {address_of_base(memory, derived.address, offset_and_flags), memory.word(base)});
    }
  }
}

}  // namespace

std::string type_name(const GuestMemory& memory, uint64_t type_info) {
  // Only symbols are demangled, so this asks for the symbol that holds the name.
  constexpr std::string_view symbol_prefix = "_ZTS";
  constexpr std::string_view demangled_prefix = "typeinfo name for ";
  const std::string mangled{mangled_name(memory, type_info)};
  const std::string symbol = rt::demangle(std::string{symbol_prefix} + mangled);
  return symbol.starts_with(demangled_prefix) ? symbol.substr(demangled_prefix.size()) : mangled;
}

std::optional<uint64_t> find_base(const GuestMemory& memory, TypedObject object,
                                  std::string_view base) {
  std::vector<TypedObject> list{object};
  for (size_t next = 0; next < std::min(list.size(), max_subobjects); ++next) {
    if (mangled_name(memory, list[next].type_info) == base) {
      return list[next].address;
    }
    append_public_bases(memory, list[next], list);
  }
  return std::nullopt;
}

}  // namespace backstop::emscripten
