// Library: a host that calls a C++ library by its C names.

#include <backstop/library.h>

#include <array>
#include <deque>

#include "tests/api/fixture.h"
#include "tests/support/files.h"
#include "tests/support/library_build.h"

namespace backstop::test {
namespace {

using testing::ElementsAre;

constexpr const char* with_malloc = "-sEXPORTED_FUNCTIONS=_malloc,_free";
// The linker minifies names at -O2 only if it is also asked to make the code small.
const Build minified{"invoke", "js", with_malloc, "-Os"};
const std::array every_encoding{minified, Build{"legacy", "js", with_malloc},
                                Build{"exnref", "js", with_malloc}};

class Libraries : public OnEveryTier {
 protected:
  void SetUp() override {
    BACKSTOP_REQUIRE(find_tool("emscripten", "emcc"), "scripts/test installs Emscripten");
    imports.define("note", [this](std::string_view text) {
      notes.emplace_back(text);
      return static_cast<int32_t>(text.size());
    });
  }

  Library load(const Build& build = minified, const WasiOptions& options = {}) {
    return {store, load_program(engine, build_library("text_library.cpp", build)), imports,
            options};
  }

  LibraryImports imports;
  std::vector<std::string> notes;
};
INSTANTIATE_TEST_SUITE_P(, Libraries, testing::ValuesIn(available_tiers()), tier_name);

TEST_P(Libraries, StringsAndBuffersAreCopiedAndFreed) {
  const Library library = load();
  const Address before = library.allocate(1).address();
  EXPECT_EQ(library.call<std::string>("find", "one two", 't'), "two");
  EXPECT_EQ(library.call<std::optional<std::string>>("find", std::string{"one"}, 't'),
            std::nullopt);
  EXPECT_EQ(library.take_string(library.call<Address>("shout", library.copy("hey"))), "HEY");

  std::array numbers{1.0F, 2.0F};
  constexpr int64_t large = int64_t{1} << 40U;
  EXPECT_EQ(library.call<double>("scale", std::span{numbers}, numbers.size(), 3, large), large + 9);
  EXPECT_THAT(numbers, ElementsAre(3, 6));
  EXPECT_EQ(library.allocate(1).address(), before);
}

TEST_P(Libraries, CallbacksAndImportsTakeCValues) {
  const Library library = load();
  const Address name = library.callback(
      [](int32_t number, double part) { return std::to_string(static_cast<int>(number / part)); });
  EXPECT_EQ(library.call<int>("announce", name), 2);
  EXPECT_THAT(notes, ElementsAre("14"));
  EXPECT_EQ(library.take_string(library.call<Address>(name, 3, 1.0)), "3");
}

TEST_P(Libraries, ExceptionsAndJumpsPassThroughACallback) {
  for (const Build& build : every_encoding) {
    const Library library = load(build);
    const auto calling = [&](const char* name) {
      return library.callback([name](Library& own, int32_t value) {
        const GuestBuffer held = own.copy("freed on the way");
        own.call(name, value);
        return 0;
      });
    };
    EXPECT_EQ(library.call<int>("catching", calling("fail")), -3) << build.front();
    EXPECT_EQ(library.call<int>("landing", calling("jump")), 5) << build.front();

    const Result<> thrown = attempt([&] { library.call("fail", 2); });
    EXPECT_EQ(cpp_exception(library.instance(), *thrown.failure().exception()).value().what,
              "other");
  }
}

TEST_P(Libraries, ItLoadsFromBytes) {
  const std::string script = build_library("text_library.cpp", minified);
  const std::string binary = read_file(script.substr(0, script.rfind('.')) + ".wasm");
  const std::vector<uint8_t> bytes{binary.begin(), binary.end()};
  EXPECT_LT(Module::from_bytes(engine, bytes).exports().front().name.size(), 3U);
  const Library library{store, load_program(engine, bytes, read_file(script)), imports};
  EXPECT_EQ(library.call<std::string>("find", "abc", 'b'), "bc");
}

TEST_P(Libraries, FilesGoInAndOut) {
  const TempDir folder;
  const Library library = load(minified, {.directories = {{folder.path(), "/granted"}}});
  library.write_file("/new/folder/a b.txt", "12345");
  library.write_file("/granted/out.txt", "first\n");
  EXPECT_EQ(library.call<int>("append_length", "/new/folder/a b.txt", "/granted/out.txt"), 0);
  EXPECT_EQ(library.read_file("/granted/out.txt"), "first\n5\n");
  EXPECT_EQ(read_file(folder.path("out.txt")), "first\n5\n");

  EXPECT_ERROR(ResourceError, library.read_file("/granted/../etc/passwd"), "No such file");
  EXPECT_ERROR(ResourceError, library.read_file("/dev/zero"), "/dev/zero");
  EXPECT_ERROR(ResourceError, library.write_file("/new", ""), "Is a directory");
}

TEST_P(Libraries, ASnapshotHasItsMemoryCallbacksAndFiles) {
  const Library original = load();
  original.call("keep", original.callback([](Library& own, int32_t calls) {
    return calls + own.call<int>("append_length", "/in", "/out");
  }));
  original.write_file("/in", "abc");
  EXPECT_EQ(original.call<int>("call_kept"), 1);
  const LibrarySnapshot snapshot = original.snapshot();
  EXPECT_EQ(original.call<int>("call_kept"), 2);

  for (int request = 0; request < 2; ++request) {
    Store own{engine};
    const Library copy{own, snapshot};
    copy.write_file("/in", "abcd");
    EXPECT_EQ(copy.call<int>("call_kept"), 2);
    EXPECT_EQ(copy.read_file("/out"), "3\n4\n");
  }
}

TEST_P(Libraries, SuspendedCallsKeepTheirLocals) {
  const Library library = load();
  std::deque<Resumer<int32_t>> waiting;
  const Address wait = library.callback([&](int32_t /*unused*/) {
    return suspend<int32_t>(store, [&](const auto& resume) { waiting.push_back(resume); }).value();
  });
  const auto start = [&](int32_t value) {
    const auto body = [&library, wait, value] {
      return library.call<int>("remember", value, wait);
    };
    return Task{store, body, library.task_options()};
  };
  const Task first = start(10);
  const Task second = start(20);
  waiting.at(0)(1);
  const Task third = start(30);
  const Task fourth = start(40);
  waiting.at(1)(2);
  EXPECT_EQ(first.result().value(), 11);
  EXPECT_EQ(second.result().value(), 22);
}

TEST_P(Libraries, MisuseIsExplained) {
  const Library library = load();
  EXPECT_ERROR(UsageError, library.call("absent"), "add _absent to -sEXPORTED_FUNCTIONS");
  EXPECT_ERROR(UsageError, library.call("find", "text"), "1 arguments");
  EXPECT_ERROR(UsageError, library.call<int>("keep", nullptr), "for a result");
  EXPECT_ERROR(UsageError, library.call("jump", int64_t{1} << 40U), "does not fit");
  EXPECT_ERROR(UsageError, library.call<std::string>("find", "a", 'b'), "null pointer");
  EXPECT_THROW(library.call("jump", 1.5), UsageError);
  EXPECT_THROW(library.call(Address::null), Trap);

  imports = {};
  EXPECT_ERROR(LinkError, load(), "env.note");
}

TEST_P(Libraries, WithoutMallocItTakesShortStrings) {
  const Library library = load({"legacy", "js"});
  EXPECT_EQ(library.call<std::string>("find", "one two", 't'), "two");
  EXPECT_ERROR(UsageError, library.call("find", std::string(10'000, 'x'), 't'), "_malloc");
}

}  // namespace
}  // namespace backstop::test
