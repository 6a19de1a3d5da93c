#include "runtime/module/unsupported.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "runtime/module/binary_reader.h"
#include "runtime/module/rejection.h"

namespace backstop::rt {
namespace {

using namespace std::string_view_literals;

struct ProposedCodes {
  uint8_t prefix;
  uint32_t first;
  uint32_t last;
  std::string_view feature;
};

constexpr std::array<ProposedCodes, 5> proposed_opcodes{{
    {atomic_prefix, 0x04, 0x04, "shared-everything threads"},
    {no_prefix, 0xE0, 0xE6, "stack switching"},
    {misc_prefix, 0x30, 0x31, "half-precision floats; build without -mfp16"},
    {vector_prefix, 0x120, 0x14F, "half-precision floats; build without -mfp16"},
    {gc_prefix, 0x80, 0xB8, "string references"},
}};

constexpr std::array<ProposedCodes, 7> proposed_types{{
    {no_prefix, 0x65, 0x65, "shared-everything threads"},
    {no_prefix, 0x5D, 0x5D, "stack switching"},
    {no_prefix, 0x68, 0x68, "stack switching"},
    {no_prefix, 0x75, 0x75, "stack switching"},
    {no_prefix, 0x66, 0x67, "string references"},
    {no_prefix, 0x4C, 0x4D, "custom descriptors"},
    {no_prefix, 0x62, 0x62, "custom descriptors (an exact reference)"},
}};

void reject_if_proposed(std::span<const ProposedCodes> proposals, uint8_t prefix, uint32_t code) {
  for (const ProposedCodes& proposal : proposals) {
    if (proposal.prefix == prefix && code >= proposal.first && code <= proposal.last) {
      reject_unsupported(proposal.feature);
    }
  }
}

struct OtherFormat {
  std::string_view signature;
  std::string_view description;
};

constexpr std::array<OtherFormat, 13> other_formats{{
    {"\x1F\x8B", "is compressed with gzip; decompress it first"},
    {"\x28\xB5\x2F\xFD", "is compressed with zstd; decompress it first"},
    {"\3757zXZ", "is compressed with xz; decompress it first"},
    {"\xFF\xFE", "is UTF-16 text; save it as UTF-8"},
    {"\xFE\xFF", "is UTF-16 text; save it as UTF-8"},
    {"PK\x03\x04", "is a zip archive"},
    {"\177ELF", "is a native (ELF) program or object file"},
    {"!<arch>\n", "is a static library; link it into a program first"},
    {"BC\xC0\xDE", "is LLVM bitcode; link it into a program first"},
    {"version https://git-lfs", "is a Git LFS pointer; fetch it with `git lfs pull`"},
    {"<", "looks like HTML or XML"},
    {"(", "looks like the text format, not a binary"},
    {";;", "looks like the text format, not a binary"},
}};

[[noreturn]] void refuse_file(ModuleError::Kind kind, std::string_view description) {
  throw ModuleError(kind, fmt::format("not a WebAssembly module: the file {}", description));
}

}  // namespace

void reject_opcode(uint8_t prefix, uint32_t code) {
  reject_if_proposed(proposed_opcodes, prefix, code);
  if (prefix == no_prefix) {
    reject_malformed("illegal opcode {:#04x}", code);
  }
  reject_malformed("illegal opcode {:#04x} {:#04x}", prefix, code);
}

void reject_type_code(uint8_t code, const char* expected) {
  reject_if_proposed(proposed_types, no_prefix, code);
  reject_malformed("malformed {} {:#04x}", expected, code);
}

void check_preamble(Bytes binary) {
  using enum ModuleError::Kind;
  constexpr std::string_view magic = "\0asm"sv;
  constexpr std::string_view component_layer = "\1\0"sv;

  const std::string_view file{reinterpret_cast<const char*>(binary.data()), binary.size()};
  if (file.empty()) {
    refuse_file(malformed, "is empty");
  }
  if (file.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    refuse_file(malformed, "is empty but for white space");
  }
  for (const OtherFormat& format : other_formats) {
    if (file.starts_with(format.signature)) {
      refuse_file(malformed, format.description);
    }
  }
  if (!magic.starts_with(file.substr(0, magic.size()))) {
    refuse_file(malformed, "does not begin with the magic number \\0asm");
  }
  if (file.size() < preamble_size) {
    refuse_file(malformed, "is cut off within its first 8 bytes");
  }
  if (file.substr(0, preamble_size).ends_with(component_layer)) {
    refuse_file(unsupported,
                "is a component, and only core modules can run; build for wasm32-wasip1");
  }
  BinaryReader reader{binary.subspan(magic.size()), {}};
  if (const uint64_t version = reader.read_fixed(sizeof(uint32_t)); version != 1) {
    refuse_file(malformed, fmt::format("has the unknown binary version {}", version));
  }
}

// A linked program can keep its "linking" section too, but never imports this memory.
void check_is_linked(const Module& module) {
  const auto is_linking = [](const CustomSection& section) { return section.name == "linking"; };
  const auto is_placeholder = [](const Import& import) {
    return import.kind == ExternalKind::memory && import.name == "__linear_memory";
  };
  if (std::ranges::any_of(module.custom_sections, is_linking) &&
      std::ranges::any_of(module.imports, is_placeholder)) {
    throw ModuleError(ModuleError::Kind::unsupported,
                      "this is an object file, not a program; link it first (build without -c)");
  }
}

}  // namespace backstop::rt
