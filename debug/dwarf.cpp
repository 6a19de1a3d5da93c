#include "debug/dwarf.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>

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

// The linker gives code that it has dropped one of the last two addresses.
constexpr bool is_dropped(uint64_t address) {
  return address >= UINT32_MAX - 1;
}

struct Range {
  uint64_t begin;
  uint64_t end;
};

// Says which of several entries an address belongs to. A range that is added cuts into the one in
// which it begins, as an inlined function does into its caller. An optimiser may leave ranges that
// overlap or run backwards, and those then give the answers that LLVM's tools give.
class RangeIndex {
 public:
  void add(const Range& range, size_t entry) {
    if (const auto outer = piece_at(range.begin); outer != pieces_.end()) {
      if (range.end < outer->second.end) {
        pieces_[range.end] = outer->second;
      }
      outer->second.end = range.begin;
    }
    pieces_[range.begin] = {range.end, entry};
  }

  std::optional<size_t> find(uint64_t address) {
    const auto piece = piece_at(address);
    return piece == pieces_.end() ? std::nullopt : std::optional{piece->second.entry};
  }

 private:
  struct Piece {
    uint64_t end;
    size_t entry;
  };

  std::map<uint64_t, Piece>::iterator piece_at(uint64_t address) {
    const auto next = pieces_.upper_bound(address);
    const bool is_found = next != pieces_.begin() && address < std::prev(next)->second.end;
    return is_found ? std::prev(next) : pieces_.end();
  }

  std::map<uint64_t, Piece> pieces_;
};

struct Function {
  Dwarf_Die entry;
  std::optional<size_t> inlined_in;
};

// Its functions are found when it is first looked into.
struct Unit {
  Dwarf_Die entry;
  bool is_indexed = false;
  std::vector<Function> functions = {};
  RangeIndex index = {};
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
      add_ranges(entry, units_.size(), index_);
      units_.push_back({entry});
    }
  }

  bool is_open() const { return dwarf_ != nullptr; }

  std::vector<rt::SourceFrame> locate(uint64_t address) override {
    steps_left_ = most_steps;
    const std::optional<size_t> position = index_.find(address);
    if (!position) {
      return {};
    }
    Unit& unit = units_[*position];
    if (!std::exchange(unit.is_indexed, true)) {
      index_functions(unit, unit.entry, std::nullopt, 0);
    }
    std::vector<rt::SourceFrame> frames{line_at(unit.entry, address)};
    for (std::optional<size_t> next = unit.index.find(address); next;) {
      Function& function = unit.functions[*next];
      frames.back().function = name_of(function.entry);
      next = function.inlined_in;
      if (next) {
        frames.push_back(call_of(unit.entry, function.entry));
      }
    }
    return frames;
  }

 private:
  bool take_step() {
    steps_left_ -= steps_left_ == 0 ? 0 : 1;
    return steps_left_ != 0;
  }

  void add_ranges(Dwarf_Die& entry, size_t position, RangeIndex& index) {
    Dwarf_Addr base = 0;
    Range range{};
    for (ptrdiff_t next = dw_.dwarf_ranges(&entry, 0, &base, &range.begin, &range.end);
         next > 0 && take_step();
         next = dw_.dwarf_ranges(&entry, next, &base, &range.begin, &range.end)) {
      if (!is_dropped(range.begin) && range.begin != range.end) {
        index.add(range, position);
      }
    }
  }

  // They may lie in namespaces, classes, blocks and other functions.
  void index_functions(Unit& unit, Dwarf_Die& parent, std::optional<size_t> enclosing,
                       size_t depth) {
    Dwarf_Die child{};
    for (int status = dw_.dwarf_child(&parent, &child); status == 0 && take_step();
         status = dw_.dwarf_siblingof(&child, &child)) {
      const int tag = dw_.dwarf_tag(&child);
      std::optional<size_t> function = enclosing;
      if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
        function = unit.functions.size();
        add_ranges(child, unit.functions.size(), unit.index);
        unit.functions.push_back({child, tag == DW_TAG_subprogram ? std::nullopt : enclosing});
      }
      if (depth < deepest_scope) {
        index_functions(unit, child, function, depth + 1);
      }
    }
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
  std::vector<Unit> units_;
  RangeIndex index_;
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
