#include "debug/elf_image.h"

#include <elf.h>

#include <cstring>
#include <vector>

namespace backstop::debug {

// The file is its header, the table of sections, their contents, and their names.
std::string elf_image_of(std::span<const rt::CustomSection> sections) {
  // The first entry of the table is unused, and the last is for the names.
  std::vector<Elf64_Shdr> table(sections.size() + 2);
  const size_t table_size = table.size() * sizeof(Elf64_Shdr);
  size_t size = sizeof(Elf64_Ehdr) + table_size;
  std::string names(1, '\0');
  const auto describe = [&](Elf64_Shdr& entry, Elf64_Word type, size_t contents_size) {
    entry.sh_type = type;
    entry.sh_offset = size;
    entry.sh_size = contents_size;
    entry.sh_addralign = 1;
    size += contents_size;
  };
  for (size_t position = 0; position < sections.size(); ++position) {
    table[position + 1].sh_name = names.size();
    describe(table[position + 1], SHT_PROGBITS, sections[position].bytes.size());
    names.append(sections[position].name).push_back('\0');
  }
  describe(table.back(), SHT_STRTAB, names.size());

  Elf64_Ehdr header{};
  std::memcpy(header.e_ident, ELFMAG, SELFMAG);
  header.e_ident[EI_CLASS] = ELFCLASS64;
  header.e_ident[EI_DATA] = ELFDATA2LSB;
  header.e_ident[EI_VERSION] = EV_CURRENT;
  header.e_type = ET_EXEC;
  header.e_version = EV_CURRENT;
  header.e_ehsize = sizeof(Elf64_Ehdr);
  header.e_shoff = sizeof(Elf64_Ehdr);
  header.e_shentsize = sizeof(Elf64_Shdr);
  header.e_shnum = table.size();
  header.e_shstrndx = table.size() - 1;

  std::string image;
  image.reserve(size);
  image.append(reinterpret_cast<const char*>(&header), sizeof(header));
  image.append(reinterpret_cast<const char*>(table.data()), table_size);
  for (const rt::CustomSection& section : sections) {
    image.append(reinterpret_cast<const char*>(section.bytes.data()), section.bytes.size());
  }
  image += names;
  return image;
}

}  // namespace backstop::debug
