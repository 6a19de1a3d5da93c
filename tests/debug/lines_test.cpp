// Source lines: that they agree with LLVM's own reader, and what damage to them costs.

#include <backstop/emscripten.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <random>
#include <sstream>

#include "api/internal.h"
#include "runtime/module/demangle.h"
#include "tests/api/fixture.h"
#include "tests/support/environment.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace backstop::test {
namespace {

using Words = std::vector<std::string>;

class Lines : public testing::Test {
 protected:
  void SetUp() override {
    BACKSTOP_REQUIRE(find_tool("emscripten", "emcc"), "scripts/test installs Emscripten");
  }

  static std::string build(const Words& program_and_flags) {
    Words command{"python3", "-B", "-m", "tests.debug.builds"};
    command.insert(command.end(), program_and_flags.begin(), program_and_flags.end());
    const ProcessResult built = run_process(
        command, {.working_directory = source_path(""), .timeout = std::chrono::minutes{25}});
    EXPECT_EQ(built.status, 0) << built.err;
    return built.out;
  }

  std::vector<rt::CodeOffset> pick_offsets(const rt::Module& module, size_t count) {
    const rt::Function& last = module.functions[module.code_order.back()];
    const uint32_t first = raw(module.functions[module.code_order.front()].offset);
    std::vector<rt::CodeOffset> offsets;
    while (offsets.size() < count) {
      offsets.push_back(rt::CodeOffset(first + random() % (raw(last.offset) - first)));
    }
    return offsets;
  }

  void expect_agreement(const std::string& path);

  // Returns how many of a few offsets still have a line.
  size_t count_lines(const Module& module) {
    const rt::Module& code = internal::runtime_of(module);
    return std::ranges::count_if(pick_offsets(code, 40), [&](rt::CodeOffset offset) {
      const std::vector<rt::SourceFrame> frames = code.source->locate(offset);
      return !frames.empty() && frames.front().line != 0;
    });
  }

  // Most of a reader's decisions rest on the first bytes.
  void damage(std::span<char> bytes) {
    constexpr std::array<uint8_t, 5> extremes{0, 1, 0x7F, 0x80, 0xFF};
    for (size_t count = 1 + random() % 20; count > 0; --count) {
      const size_t reach = random() % 2 == 0 ? std::min<size_t>(bytes.size(), 300) : bytes.size();
      const size_t start = random() % reach;
      const size_t length = std::min<size_t>(1 + random() % 4, bytes.size() - start);
      const uint8_t byte = random() % 2 == 0 ? extremes.at(random() % extremes.size()) : random();
      std::ranges::fill(bytes.subspan(start, length), static_cast<char>(byte));
    }
  }

  Engine engine{{.tier = Tier::interp}};
  std::mt19937 random{18};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same damage on each run.
};

std::string describe(const std::string& function, const std::string& file, int line, int column) {
  return fmt::format("{} {}:{}:{}", function, std::filesystem::path{file}.filename().string(), line,
                     column);
}

// The outermost function is left out: LLVM takes its name from the name section.
void Lines::expect_agreement(const std::string& path) {
  const Module module = Module::load(engine, path);
  const rt::Module& code = internal::runtime_of(module);
  const std::vector<rt::CodeOffset> offsets = pick_offsets(code, 10'000);
  std::string addresses;
  for (const rt::CodeOffset offset : offsets) {
    addresses += fmt::format("{}\n", raw(offset) - raw(code.code_section));
  }
  // wasm-opt moves code without updating this section, which LLVM would believe.
  constexpr std::string_view stale_section = ".debug_aranges";
  std::string binary = read_file(path);
  if (const size_t name = binary.rfind(stale_section); name != std::string::npos) {
    binary[name] = 'x';
  }
  const TempDir folder;
  std::istringstream answers{
      run_process({find_tool("emscripten", "llvm-symbolizer").value(), "--output-style=JSON",
                   "--no-demangle", "--obj=" + folder.write("copy.wasm", binary)},
                  {.input = addresses})
          .out};

  size_t with_inlining = 0;
  for (const rt::CodeOffset offset : offsets) {
    std::string answer;
    ASSERT_TRUE(std::getline(answers, answer));
    const nlohmann::json theirs = nlohmann::json::parse(answer).at("Symbol");
    Words expected;
    for (const nlohmann::json& frame : theirs) {
      const bool is_inlined = expected.size() + 1 < theirs.size();
      expected.push_back(describe(is_inlined ? frame.at("FunctionName") : "", frame.at("FileName"),
                                  frame.at("Line"), frame.at("Column")));
    }
    std::vector<rt::SourceFrame> ours = code.source->locate(offset);
    ours.resize(std::max<size_t>(ours.size(), 1));
    ours.back().function.clear();
    Words actual;
    for (const auto& [function, file, line, column] : ours) {
      actual.push_back(describe(function, file, static_cast<int>(line), static_cast<int>(column)));
    }
    ASSERT_EQ(actual, expected) << path << " at " << raw(offset);
    with_inlining += ours.size() > 1 ? 1 : 0;
  }
  EXPECT_GT(with_inlining, 1000U);
}

TEST_F(Lines, AgreeWithLlvm) {
  expect_agreement(build({"located", "-O2", "-g"}));
  if (std::getenv("BACKSTOP_FULL_MATRIX") != nullptr) {  // NOLINT(concurrency-mt-unsafe)
    for (const char* const program : {"lua", "zlib", "json"}) {
      expect_agreement(build({program, "-O2", "-g"}));
    }
  }
}

long peak_kibibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

TEST_F(Lines, DamagedDwarfCostsOnlyTheLines) {
  const long before = peak_kibibytes();
  for (const char* const version : {"-gdwarf-4", "-gdwarf-5"}) {
    const std::string whole = read_file(build({"located", "-O0", version}));
    const auto load = [&](const std::string& binary) {
      return Module::from_bytes(engine, std::vector<uint8_t>{binary.begin(), binary.end()});
    };
    const Module original = load(whole);
    EXPECT_GT(count_lines(original), 20U);

    std::vector<std::string_view> sections;
    for (const auto& [name, bytes] : internal::runtime_of(original).custom_sections) {
      if (name.starts_with(".debug_")) {
        sections.emplace_back(reinterpret_cast<const char*>(bytes.data()), bytes.size());
      }
    }
    size_t lines = 0;
    for (int round = 0; round < 150; ++round) {
      const std::string_view section = sections[random() % sections.size()];
      std::string binary = whole;
      damage(std::span{binary}.subspan(whole.find(section), section.size()));
      lines += count_lines(load(binary));
    }
    EXPECT_GT(lines, 0U);
  }
  EXPECT_LT(peak_kibibytes() - before, 1 << 20);
}

TEST_F(Lines, ADamagedSourceMapCostsOnlyTheLines) {
  const std::string path = build({"located", "-O0", "-gsource-map"});
  const std::string whole = read_file(path + ".map");
  const TempDir folder;
  const std::string module = folder.write("located.wasm", read_file(path));
  const auto count_with = [&](const std::string& map) {
    folder.write("located.wasm.map", map);
    return count_lines(Module::load(engine, module));
  };
  EXPECT_GT(count_with(whole), 20U);
  EXPECT_EQ(count_with(whole.substr(0, whole.size() / 2)), 0U);
  EXPECT_EQ(count_with(std::string(1'000'000, '[')), 0U);
  EXPECT_EQ(count_with(R"({"sources": [], "mappings": "AAAA,gggggggggA"})"), 0U);

  // Damage that is still JSON reaches the mappings.
  constexpr std::string_view letters = "AZaz09+/,;!";
  for (int round = 0; round < 100; ++round) {
    std::string map = whole;
    const size_t start = round % 2 == 0 ? map.find("mappings") : 0;
    for (int count = 0; count < 10; ++count) {
      map[start + random() % (map.size() - start)] = letters[random() % letters.size()];
    }
    EXPECT_LE(count_with(map), 40U);
  }
}

TEST(Names, RustIsDemangledInBothSchemes) {
  EXPECT_EQ(
      rt::demangle("_ZN4core3ptr42drop_in_place$LT$alloc..string..String$GT$17h0123456789abcdefE"),
      "core::ptr::drop_in_place<alloc::string::String>");
  EXPECT_EQ(rt::demangle("_RNvNtCs1234_7mycrate5inner5parse"), "mycrate::inner::parse");
  EXPECT_EQ(rt::demangle("_RINvCs1234_7mycrate4wrapNtB2_5TokenE"),
            "mycrate::wrap::<mycrate::Token>");
  EXPECT_EQ(rt::demangle("_Reset"), "_Reset");
}

}  // namespace
}  // namespace backstop::test
