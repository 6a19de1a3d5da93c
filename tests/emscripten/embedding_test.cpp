// A host that calls a C++ plug-in, in each encoding and form, and goes on after it fails.

#include <backstop/emscripten.h>

#include <optional>
#include <string>
#include <vector>

#include "tests/api/fixture.h"
#include "tests/support/library_build.h"

namespace backstop::test {
namespace {

using testing::StartsWith;

const Build javascript_style{"invoke", "js"};
const Build with_catch_exports{"exnref", "wasm",
                               "-Wl,--export=__cxa_begin_catch,--export=__cxa_end_catch"};
const Build with_helper_exports{"legacy", "js", "-sEXPORT_EXCEPTION_HANDLING_HELPERS"};
const Build without_exports{"legacy", "wasm"};

class Plugin : public OnEveryTier {
 protected:
  void SetUp() override {
    BACKSTOP_REQUIRE(find_tool("emscripten", "emcc"), "scripts/test installs Emscripten");
    linker.define("host", "callback", [this] { callback(); });
  }

  Instance load(const Build& build) {
    const Module module = load_program(engine, build_library("plugin.cpp", build));
    const Emscripten host = add_emscripten(linker, module);
    const Instance instance = linker.instantiate(module);
    host.initialize(instance);
    return instance;
  }

  static int32_t ask(const Instance& plugin, std::string_view name) {
    return plugin.func<int32_t()>(name)();
  }

  static Exception thrown_by(const Instance& plugin, std::string_view name, int32_t code) {
    const Result<> result = plugin.func<void(int32_t)>(name).try_call(code);
    if (result.failure().exception() == nullptr) {
      result.failure().raise();
    }
    return *result.failure().exception();
  }

  std::function<void()> callback;
};

INSTANTIATE_TEST_SUITE_P(, Plugin, testing::ValuesIn(available_tiers()), tier_name);

TEST_P(Plugin, GivesTypeAndMessage) {
  for (const Build& build : {javascript_style, with_catch_exports, without_exports}) {
    const Instance plugin = load(build);
    for (const char* function : {"fail", "fail_by_pointer"}) {
      const Exception exception = thrown_by(plugin, function, 7);
      const std::optional<CppException> thrown = cpp_exception(plugin, exception);
      ASSERT_TRUE(thrown) << build[0] << ' ' << function;
      EXPECT_EQ(thrown->type_name, "(anonymous namespace)::PluginError");
      EXPECT_EQ(thrown->what, "code 7");
      EXPECT_THAT(describe(plugin, exception), StartsWith("uncaught C++ exception (anon"));
    }
  }
}

TEST_P(Plugin, KeepsItsStackAcrossThrowsAndTraps) {
  for (const Build& build : {javascript_style, with_catch_exports, without_exports}) {
    const Instance plugin = load(build);
    const int32_t position = ask(plugin, "stack_position");
    for (int32_t round = 0; round < 200; ++round) {
      EXPECT_FALSE(plugin.func<void(int32_t)>("fail").try_call(round % 2).ok());
    }
    EXPECT_EQ(ask(plugin, "stack_position"), position) << build[0];
  }
}

TEST_P(Plugin, ReleasesAnExceptionOnce) {
  for (const Build& build : {javascript_style, with_catch_exports, with_helper_exports}) {
    const Instance plugin = load(build);
    for (const char* function : {"fail", "fail_by_pointer"}) {
      const Exception exception = thrown_by(plugin, function, 1);
      EXPECT_EQ(ask(plugin, "live_errors"), 1) << build[0] << ' ' << function;
      EXPECT_TRUE(release_cpp_exception(plugin, exception));
      EXPECT_EQ(ask(plugin, "live_errors"), 0) << build[0] << ' ' << function;

      // This one is likely to be allocated where the other was.
      const Exception next = thrown_by(plugin, function, 2);
      EXPECT_FALSE(release_cpp_exception(plugin, exception));
      EXPECT_FALSE(cpp_exception(plugin, exception));
      EXPECT_TRUE(release_cpp_exception(plugin, next));
    }
    EXPECT_EQ(ask(plugin, "uncaught"), build == with_helper_exports ? 4 : 0);
  }
}

TEST_P(Plugin, SaysWhenItCannotRelease) {
  const Instance plugin = load(without_exports);
  const Exception exception = thrown_by(plugin, "fail", 1);
  EXPECT_FALSE(release_cpp_exception(plugin, exception));
  EXPECT_EQ(ask(plugin, "live_errors"), 1);
  EXPECT_TRUE(cpp_exception(plugin, exception));
}

TEST_P(Plugin, CatchesItsOwnExceptionThroughTheHostAndLater) {
  for (const Build& build : {javascript_style, without_exports}) {
    const Instance plugin = load(build);
    callback = [&] { plugin.func<void(int32_t)>("fail")(3); };
    EXPECT_EQ(ask(plugin, "catch_from_callback"), 3);

    const Exception first = thrown_by(plugin, "fail", 4);
    const Exception second = thrown_by(plugin, "fail", 5);
    callback = [&] { throw Exception{first}; };
    EXPECT_EQ(ask(plugin, "catch_from_callback"), 4);
    callback = [&] { throw Exception{second}; };
    EXPECT_EQ(ask(plugin, "catch_from_callback"), 5);
    EXPECT_EQ(ask(plugin, "live_errors"), 0);
    EXPECT_EQ(ask(plugin, "uncaught"), 0);
  }
}

TEST_P(Plugin, DoesNotReadAnotherInstancesException) {
  const Instance one = load(javascript_style);
  const Instance other = load(javascript_style);
  const Exception exception = thrown_by(one, "fail", 1);
  EXPECT_FALSE(cpp_exception(other, exception));
  EXPECT_FALSE(release_cpp_exception(other, exception));
}

}  // namespace
}  // namespace backstop::test
