#include "debug/dwarf.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <string>

#include "debug/elf_image.h"

#if __has_include(<elfutils/libdw.h>)
#include "debug/libdw.h"
#endif

namespace backstop::debug {
namespace {

constexpr auto needed_sections = std::to_array<std::string_view>(
    {".debug_info", ".debug_abbrev", ".debug_line", ".debug_line_str", ".debug_str",
     ".debug_str_offsets", ".debug_addr", ".debug_ranges", ".debug_rnglists"});

#ifdef BACKSTOP_LIBDW_FUNCTIONS

// Bounds on what damaged information can cost. Real programs stay far below them.
constexpr size_t deepest_scope = 256;
constexpr size_t longest_text = 4096;
constexpr size_t most_steps = 4'000'000;

// The linker gives code that it has dropped the address 0, or one of the last two.
constexpr bool is_dropped(uint64_t address) {
  return address == 0 || address >= UINT32_MAX - 1;
}

struct Range {
  uint64_t begin;
  uint64_t end;
  Dwarf_Die entry;
};

// Ranges that are added, and then searched.
class RangeIndex {
 public:
  void add(const Range& range) { ranges_.push_back(range); }
  void finish() { std::ranges::sort(ranges_, {}, &Range::begin); }

  Dwarf_Die* find(uint64_t address) {
    const auto next = std::ranges::upper_bound(ranges_, address, {}, &Range::begin);
    const bool is_found = next != ranges_.begin() && address < std::prev(next)->end;
    return is_found ? &std::prev(next)->entry : nullptr;
  }

 private:
  std::vector<Range> ranges_;
};

class Reader final : public Dwarf {
 public:
  Reader(const Libdw& library, std::string image) : dw_(library), image_(std::move(image)) {
    dw_.elf_version(EV_CURRENT);
    elf_.reset(dw_.elf_memory(image_.data(), image_.size()));
    dwarf_.reset(dw_.dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
    Dwarf_CU* unit = nullptr;
    Dwarf_Die entry{};
    while (dwarf_ && take_step() &&
           dw_.dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &entry, nullptr) == 0) {
      add_ranges(entry, units_);
    }
    units_.finish();
  }

  bool is_open() const { return dwarf_ != nullptr; }

  std::vector<rt::SourceFrame> locate(uint64_t address) override {
    steps_left_ = most_steps;
    Dwarf_Die* const unit = units_.find(address);
    if (unit == nullptr) {
      return {};
    }
    std::vector<rt::SourceFrame> frames{line_at(*unit, address)};
    std::vector<Dwarf_Die> functions = functions_at(*unit, address);
    for (; !functions.empty(); functions.pop_back()) {
      frames.back().function = name_of(functions.back());
      if (functions.size() > 1) {
        frames.push_back(call_of(*unit, functions.back()));
      }
    }
    return frames;
  }

 private:
  bool take_step() { return steps_left_ != 0 && --steps_left_ != 0; }

  template <typename Action>
  void for_each_range(Dwarf_Die& entry, const Action& action) {
    Dwarf_Addr base = 0;
    Range range{0, 0, entry};
    for (ptrdiff_t next = dw_.dwarf_ranges(&entry, 0, &base, &range.begin, &range.end);
         next > 0 && take_step();
         next = dw_.dwarf_ranges(&entry, next, &base, &range.begin, &range.end)) {
      if (!is_dropped(range.begin) && range.begin < range.end) {
        action(range);
      }
    }
  }

  void add_ranges(Dwarf_Die& entry, RangeIndex& index) {
    for_each_range(entry, [&](const Range& range) { index.add(range); });
  }

  bool covers(Dwarf_Die& entry, uint64_t address) {
    bool is_inside = false;
    for_each_range(entry, [&](const Range& range) {
      is_inside = is_inside || (range.begin <= address && address < range.end);
    });
    return is_inside;
  }

  std::vector<Dwarf_Die> children_of(Dwarf_Die& parent) {
    std::vector<Dwarf_Die> children;
    Dwarf_Die child{};
    for (int status = dw_.dwarf_child(&parent, &child); status == 0 && take_step();
         status = dw_.dwarf_siblingof(&child, &child)) {
      children.push_back(child);
    }
    return children;
  }

  // They may lie in namespaces, classes and other functions.
  void index_functions(Dwarf_Die& parent, size_t depth, RangeIndex& index) {
    for (Dwarf_Die& child : children_of(parent)) {
      if (dw_.dwarf_tag(&child) == DW_TAG_subprogram) {
        add_ranges(child, index);
      }
      if (depth < deepest_scope) {
        index_functions(child, depth + 1, index);
      }
    }
  }

  // The one that has the code, and then those inlined in it.
  std::vector<Dwarf_Die> functions_at(Dwarf_Die& unit, uint64_t address) {
    const auto [known, is_new] = functions_.try_emplace(unit.addr);
    if (is_new) {
      index_functions(unit, 0, known->second);
      known->second.finish();
    }
    const Dwarf_Die* const outermost = known->second.find(address);
    if (outermost == nullptr) {
      return {};
    }
    std::vector<Dwarf_Die> functions{*outermost};
    Dwarf_Die scope = *outermost;
    for (size_t depth = 0; depth < deepest_scope; ++depth) {
      std::vector<Dwarf_Die> inner = children_of(scope);
      const auto next =
          std::ranges::find_if(inner, [&](Dwarf_Die& each) { return covers(each, address); });
      if (next == inner.end()) {
        break;
      }
      scope = *next;
      if (dw_.dwarf_tag(&scope) == DW_TAG_inlined_subroutine) {
        functions.push_back(scope);
      }
    }
    return functions;
  }

  // A string that lacks its end stops at that of the image, whose last byte is zero.
  static std::string text_at(const char* text) {
    return text == nullptr ? "" : std::string(text, strnlen(text, longest_text));
  }

  std::string text_of(Dwarf_Die& entry, unsigned name) const {
    Dwarf_Attribute attribute{};
    return text_at(dw_.dwarf_formstring(dw_.dwarf_attr_integrate(&entry, name, &attribute)));
  }

  uint32_t number_of(Dwarf_Die& entry, unsigned name) const {
    Dwarf_Attribute attribute{};
    Dwarf_Word number = 0;
    dw_.dwarf_formudata(dw_.dwarf_attr_integrate(&entry, name, &attribute), &number);
    return static_cast<uint32_t>(number);
  }

  std::string name_of(Dwarf_Die& function) const {
    const std::string symbol = text_of(function, DW_AT_linkage_name);
    return symbol.empty() ? text_of(function, DW_AT_name) : symbol;
  }

  std::string path_of(Dwarf_Die& unit, const char* file) const {
    const std::filesystem::path folder = text_of(unit, DW_AT_comp_dir);
    return file == nullptr ? "" : (folder / text_at(file)).lexically_normal();
  }

  rt::SourceFrame line_at(Dwarf_Die& unit, uint64_t address) const {
    Dwarf_Line* const row = dw_.dwarf_getsrc_die(&unit, address);
    if (row == nullptr) {
      return {};
    }
    int line = 0;
    int column = 0;
    dw_.dwarf_lineno(row, &line);
    dw_.dwarf_linecol(row, &column);
    return {"", path_of(unit, dw_.dwarf_linesrc(row, nullptr, nullptr)),
            static_cast<uint32_t>(line), static_cast<uint32_t>(column)};
  }

  rt::SourceFrame call_of(Dwarf_Die& unit, Dwarf_Die& inlined) const {
    Dwarf_Files* files = nullptr;
    dw_.dwarf_getsrcfiles(&unit, &files, nullptr);
    const char* const file =
        dw_.dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), nullptr, nullptr);
    return {"", path_of(unit, file), number_of(inlined, DW_AT_call_line),
            number_of(inlined, DW_AT_call_column)};
  }

  const Libdw& dw_;
  std::string image_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, dw_.elf_end};
  std::unique_ptr<::Dwarf, int (*)(::Dwarf*)> dwarf_{nullptr, dw_.dwarf_end};
  size_t steps_left_ = most_steps;
  RangeIndex units_;
  std::map<const void*, RangeIndex> functions_;  // Of the units that have been looked into.
};

std::unique_ptr<Dwarf> read_dwarf(std::span<const rt::CustomSection> sections) {
  const Libdw* const library = Libdw::get();
  auto reader = library ? std::make_unique<Reader>(*library, elf_image_of(sections)) : nullptr;
  return reader && reader->is_open() ? std::move(reader) : nullptr;
}

#else

std::unique_ptr<Dwarf> read_dwarf(std::span<const rt::CustomSection> /*sections*/) {
  return nullptr;
}

#endif

}  // namespace

bool Dwarf::needs(std::string_view section) {
  return std::ranges::count(needed_sections, section) != 0;
}

std::unique_ptr<Dwarf> Dwarf::open(std::span<const rt::CustomSection> sections) {
  std::vector<rt::CustomSection> found;
  for (const std::string_view name : needed_sections) {
    const auto section = std::ranges::find(sections, name, &rt::CustomSection::name);
    if (section != sections.end()) {
      found.push_back(*section);
    }
  }
  return found.empty() ? nullptr : read_dwarf(found);
}

}  // namespace backstop::debug
