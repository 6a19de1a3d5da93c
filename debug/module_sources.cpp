#include "debug/module_sources.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "debug/companion.h"
#include "debug/dwarf.h"
#include "debug/source_map.h"
#include "debug/symbol_map.h"
#include "runtime/module/binary_reader.h"

namespace backstop::debug {
namespace {

constexpr std::string_view line_table_section = ".debug_line";
// Each of these holds the URL of a file.
constexpr std::string_view separate_dwarf_section = "external_debug_info";
constexpr std::string_view source_map_section = "sourceMappingURL";

bool tells_of_lines(const rt::CustomSection& section) {
  return section.name == line_table_section || section.name == separate_dwarf_section ||
         section.name == source_map_section;
}

// The file may be stripped of all else, so it need not be valid. Throws rt::Rejection.
std::vector<rt::CustomSection> custom_sections_in(std::string_view binary) {
  constexpr uint32_t preamble_size = 8;
  constexpr uint8_t custom_section_id = 0;
  rt::BinaryReader reader{{reinterpret_cast<const uint8_t*>(binary.data()), binary.size()}, {}};
  reader.read_bytes(preamble_size);
  std::vector<rt::CustomSection> sections;
  while (!reader.at_end()) {
    const uint8_t id = reader.read_byte();
    rt::BinaryReader contents = reader.read_part();
    if (id == custom_section_id) {
      const std::string_view name = contents.read_text();
      if (Dwarf::needs(name)) {
        sections.push_back({name, contents.read_bytes(contents.remaining())});
      }
    }
  }
  return sections;
}

class ModuleSources final : public rt::SourceInfo {
 public:
  ModuleSources(const rt::Module& module, const std::string& path)
      : has_lines_(std::ranges::any_of(module.custom_sections, tells_of_lines)),
        code_section_(module.code_section),
        function_count_(module.functions.size()) {
    // The host may change its directory before it asks.
    std::error_code ignored;
    path_ = path.empty() ? "" : std::filesystem::absolute(path, ignored);
    if (has_lines_) {
      storage_ = module.storage;
      sections_ = module.custom_sections;
    }
  }

  bool has_lines() const override { return has_lines_; }

  std::vector<rt::SourceFrame> locate(rt::CodeOffset offset) const override try {
    // A trace of unwinding asks for the same few places again and again.
    constexpr size_t most_kept = 4096;
    const std::scoped_lock lock{mutex_};
    if (!std::exchange(has_read_lines_, true)) {
      read_lines();
    }
    if (const auto known = answers_.find(offset); known != answers_.end()) {
      return known->second;
    }
    if (answers_.size() == most_kept) {
      answers_.clear();
    }
    return answers_[offset] = look_up(offset);
  } catch (const std::exception&) {
    return {};
  }

  std::string_view function_name(rt::FunctionIndex function) const override try {
    const std::scoped_lock lock{mutex_};
    if (!std::exchange(has_read_symbols_, true)) {
      symbols_ = read_symbol_map(path_, function_count_);
    }
    return raw(function) < symbols_.size() ? symbols_[raw(function)] : std::string_view{};
  } catch (const std::exception&) {
    return {};
  }

 private:
  // Empty if there is none.
  std::string file_named_in(std::string_view name) const {
    const auto section = std::ranges::find(sections_, name, &rt::CustomSection::name);
    if (section == sections_.end()) {
      return {};
    }
    return read_companion(path_, rt::BinaryReader{section->bytes, {}}.read_text());
  }

  void read_lines() const {
    dwarf_ = Dwarf::open(sections_);
    if (const std::string file = dwarf_ ? "" : file_named_in(separate_dwarf_section);
        !file.empty()) {
      dwarf_ = Dwarf::open(custom_sections_in(file));
    }
    if (const std::string file = dwarf_ ? "" : file_named_in(source_map_section); !file.empty()) {
      source_map_.emplace(file, path_.parent_path());
    }
  }

  std::vector<rt::SourceFrame> look_up(rt::CodeOffset offset) const {
    if (dwarf_) {
      return dwarf_->locate(raw(offset) - raw(code_section_));
    }
    return source_map_ ? source_map_->locate(offset) : std::vector<rt::SourceFrame>{};
  }

  bool has_lines_;
  rt::CodeOffset code_section_;
  size_t function_count_;
  std::filesystem::path path_;
  std::vector<std::shared_ptr<const void>> storage_;
  std::vector<rt::CustomSection> sections_;

  mutable std::mutex mutex_;
  mutable bool has_read_lines_ = false;
  mutable std::unique_ptr<Dwarf> dwarf_;
  mutable std::optional<SourceMap> source_map_;
  mutable std::map<rt::CodeOffset, std::vector<rt::SourceFrame>> answers_;
  mutable bool has_read_symbols_ = false;
  mutable std::vector<std::string> symbols_;
};

}  // namespace

std::shared_ptr<const rt::SourceInfo> source_info_of(const rt::Module& module,
                                                     const std::string& path) {
  if (path.empty() && std::ranges::none_of(module.custom_sections, tells_of_lines)) {
    return nullptr;
  }
  return std::make_shared<ModuleSources>(module, path);
}

}  // namespace backstop::debug
