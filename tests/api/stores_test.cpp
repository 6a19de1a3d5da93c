// Linking, limits, and the lifetimes of stores and their handles.
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>

#include "tests/api/fixture.h"

namespace backstop::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr std::string_view everything = R"(
  (module
    (func (export "func") (result i32) (i32.const 1))
    (func (export "take") (param externref))
    (func (export "load") (param i32) (result i32) (i32.load (local.get 0)))
    (table (export "table") 1 funcref)
    (memory (export "memory") 1)
    (global (export "global") i32 (i32.const 0))
    (tag (export "tag") (param i32)))
)";

BACKSTOP_SUITE_ON_EVERY_TIER(Linking);

TEST_P(Linking, EveryMissingImportIsNamedWithItsType) {
  linker.define("env", "wrong", [] {});
  EXPECT_THAT(message_of<LinkError>([&] {
                return instantiate(R"(
                  (module
                    (import "env" "first" (func (param i64)))
                    (import "env" "wrong" (func (result f32)))
                    (import "env" "last\1b" (memory 3)))
                )");
              }),
              AllOf(HasSubstr("first"), HasSubstr("i64"), HasSubstr("wrong"), HasSubstr("f32"),
                    HasSubstr("last\\x1b")));
}

TEST_P(Linking, DefinitionsComeBeforeResolversAndThoseBeforeTraps) {
  linker.define_instance("other", instantiate(everything));
  linker.trap_unknown_imports();
  linker.add_resolver([&](const Module&, const Import& import) -> std::optional<Extern> {
    if (import.name != "func") {
      return std::nullopt;
    }
    return Func{store, [] { return 2; }};
  });
  const Instance instance = instantiate(R"(
    (module
      (func (export "defined") (import "other" "func") (result i32))
      (func (export "resolved") (import "env" "func") (result i32))
      (func (export "unknown") (import "env" "nowhere") (result i32)))
  )");
  EXPECT_EQ(instance.func<int32_t()>("defined")(), 1);
  EXPECT_EQ(instance.func<int32_t()>("resolved")(), 2);
  EXPECT_ERROR(Trap, instance.func("unknown").call(), "unknown import env.nowhere");
  EXPECT_EQ(instance.module().exports().size(), 3U);
}

BACKSTOP_SUITE_ON_EVERY_TIER(Stores);

TEST_P(Stores, TheMemoryLimitRefusesCreationAndGrowth) {
  Store small{engine, {.max_memory = 3 * page_size}};
  EXPECT_THROW(Memory(small, {.min = 4}), ResourceError);
  EXPECT_THROW(Linker{small}.instantiate(Module::from_text(engine, "(module (memory 4))")),
               ResourceError);
  const Memory memory{small, {.min = 2}};
  EXPECT_FALSE(memory.grow(2));
  EXPECT_TRUE(memory.grow(1));
}

TEST_P(Stores, HandlesFromAnotherStoreAreRefused) {
  const Instance instance = instantiate(everything);
  Store other{engine};
  const Tag<int32_t> foreign_tag{other};
  const Func foreign_func{other, [] {}};
  const Func thrower{store, [&]() -> Result<> { return foreign_tag(1); }};
  const Func raiser{store, [&] { throw foreign_tag(1); }};

  EXPECT_ERROR(UsageError, linker.define("a", "b", foreign_func), "another store");
  EXPECT_ERROR(UsageError, Linker{other}.define_instance("a", instance), "another store");
  EXPECT_ERROR(UsageError, instance.table("table").set(0, foreign_func), "another store");
  EXPECT_ERROR(UsageError, instance.func<void(ExternRef)>("take")(Ref::host(other, 1)),
               "another store");
  EXPECT_ERROR(UsageError, instance.tag<int32_t>("tag")(1).match(foreign_tag), "another store");
  EXPECT_ERROR(UsageError, thrower.call(), "another store");
  EXPECT_ERROR(UsageError, raiser.call(), "another store");
  EXPECT_ERROR(UsageError, linker.instantiate(Module::from_text(Engine{}, "(module)")),
               "different engines");
}

TEST_P(Stores, HandlesThatOutliveTheirStoreAreRefused) {
  auto doomed = std::make_unique<Store>(engine);
  Linker late{*doomed};
  const Module module = Module::from_text(engine, everything);
  const Instance instance = late.instantiate(module);
  const auto func = instance.func<int32_t()>("func");
  const Table table = instance.table("table");
  const Memory memory = instance.memory();
  const Global global = instance.global("global");
  const Exception exception = instance.tag<int32_t>("tag")(1);
  const Ref ref = Ref::host(*doomed, 1);
  const Interrupter interrupter = doomed->interrupter();
  doomed.reset();
  // This one takes the place of the first.
  const Store successor{engine};

  const char* const gone = "has been destroyed";
  EXPECT_ERROR(UsageError, func(), gone);
  EXPECT_THAT(func.try_call().failure().message(), HasSubstr(gone));
  EXPECT_ERROR(UsageError, func.call(), gone);
  EXPECT_ERROR(UsageError, instance.find("func"), gone);
  EXPECT_ERROR(UsageError, table.size(), gone);
  EXPECT_ERROR(UsageError, memory.bytes(), gone);
  EXPECT_ERROR(UsageError, global.get(), gone);
  EXPECT_ERROR(UsageError, exception.payload(), gone);
  EXPECT_ERROR(UsageError, ref.as_host(), gone);
  EXPECT_ERROR(UsageError, late.instantiate(module), gone);
  EXPECT_ERROR(UsageError, instantiate(everything).func("take").call({ref}), gone);
  interrupter.interrupt();
  EXPECT_FALSE(successor.interrupted());
}

TEST_P(Stores, DestroyingAStoreDuringACallEndsThatCall) {
  const auto token = std::make_shared<int>();
  for (const char* start : {"", "(start $run)"}) {
    auto doomed = std::make_unique<Store>(engine);
    Linker own{*doomed};
    own.define("host", "destroy", [&doomed, token] { doomed.reset(); });
    const Module module = Module::from_text(engine, std::string{R"(
      (import "host" "destroy" (func $destroy))
      (func $run (export "run") (try (do (call $destroy)) (catch_all)) unreachable))"} +
                                                        start);
    EXPECT_ERROR(UsageError, own.instantiate(module).func("run").call(), "has been destroyed");
    EXPECT_EQ(token.use_count(), 1);
  }
}

TEST_P(Stores, AHostValuesDestructorMayDestroyItsStore) {
  std::unique_ptr<Store> doomed;
  const auto arm = [&] {
    doomed = std::make_unique<Store>(engine, StoreLimits{.collect_at_every_allocation = true});
    std::ignore =
        Ref::host(*doomed, std::shared_ptr<void>{nullptr, [&](void*) { doomed.reset(); }});
  };
  arm();
  doomed->collect_garbage();
  EXPECT_EQ(doomed, nullptr);

  arm();
  const Ref retires_it = Ref::host(*doomed, 1);
  EXPECT_ERROR(UsageError, Ref::host(*doomed, 2), "has been destroyed");
  EXPECT_EQ(doomed, nullptr);
}

TEST_P(Stores, AStoreOutlivesItsEngineModuleAndLinkerAndFreesItsClosures) {
  const auto token = std::make_shared<int32_t>(5);
  auto own = std::make_unique<Store>(Engine{{.tier = GetParam()}});
  const auto get =
      [&] {
        Linker temporary{*own};
        temporary.define("host", "get", [token] { return *token; });
        return temporary.instantiate(Module::from_text(own->engine(), R"(
      (import "host" "get" (func $get (result i32)))
      (func (export "get") (result i32) (call $get))
    )"));
      }()
          .func<int32_t()>("get");
  EXPECT_EQ(get(), 5);
  own.reset();
  EXPECT_EQ(token.use_count(), 1);
}

constexpr int handled_by_the_host = 77;
constexpr const char* wants_handler = "BACKSTOP_TEST_SET_HANDLER";

// The library sets its handler when the tiers are listed, so the host's must be set before main.
[[maybe_unused]] const bool has_handler =
    std::getenv(wants_handler) != nullptr &&
    std::signal(SIGSEGV, [](int) { std::_Exit(handled_by_the_host); }) != SIG_ERR;

void* volatile forbidden_page = nullptr;

// A guest's fault is a trap. One in a host function belongs to the host's handler.
void fault_in_guest_and_host(Tier tier) {
  const Engine engine{{.tier = tier}};
  Store store{engine};
  Linker linker{store};
  linker.define("host", "fault", [] {
    forbidden_page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *static_cast<volatile char*>(forbidden_page) = 1;
  });
  const auto load = linker.instantiate(Module::from_text(engine, everything)).func("load");
  const Instance caller = linker.instantiate(Module::from_text(engine, R"(
    (import "host" "fault" (func $fault))
    (func (export "run") (call $fault))
  )"));
  std::cerr << load.try_call({-1}).failure().message() << '\n';
  caller.func("run").call();
}

TEST_P(Stores, FaultsOfTheHostReachItsOwnHandler) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  setenv(wants_handler, "1", 1);
  EXPECT_EXIT(fault_in_guest_and_host(GetParam()), testing::ExitedWithCode(handled_by_the_host),
              "out of bounds");
  unsetenv(wants_handler);
}

TEST_P(Stores, AFaultOfTheHostIsFatalIfItHasNoHandler) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(fault_in_guest_and_host(GetParam()), "out of bounds");
}

constexpr const char* wants_reporter = "BACKSTOP_TEST_SET_REPORTER";

// As crash reporters do, it runs once with other signals held off, and lets the fault happen again.
void report_crash(int /*signal*/) {
  static bool has_run = false;
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  if (std::exchange(has_run, true) || sigismember(&blocked, SIGUSR1) == 0 ||
      sigismember(&blocked, SIGSEGV) == 0) {
    std::_Exit(EXIT_FAILURE);
  }
  constexpr std::string_view report = "crashed";
  std::ignore = write(STDERR_FILENO, report.data(), report.size());
}

bool set_reporter() noexcept {
  struct sigaction action {};
  action.sa_handler = report_crash;
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaddset(&action.sa_mask, SIGUSR1);
  return sigaction(SIGSEGV, &action, nullptr) == 0;
}

[[maybe_unused]] const bool has_reporter = std::getenv(wants_reporter) != nullptr && set_reporter();

TEST_P(Stores, TheHostsHandlerRunsWithItsOwnFlagsAndMask) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  setenv(wants_reporter, "1", 1);
  EXPECT_EXIT(fault_in_guest_and_host(GetParam()), testing::KilledBySignal(SIGSEGV), "crashed");
  unsetenv(wants_reporter);
}

struct sigaction earlier_handler;

void later_handler(int signal, siginfo_t* info, void* machine) {
  if (info->si_addr == forbidden_page) {
    std::_Exit(handled_by_the_host);
  }
  earlier_handler.sa_sigaction(signal, info, machine);
}

void fault_under_a_later_handler(Tier tier) {
  struct sigaction action {};
  action.sa_sigaction = later_handler;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, &earlier_handler);
  fault_in_guest_and_host(tier);
}

TEST_P(Stores, FaultsOfTheGuestTrapThroughAHandlerThatWasSetLater) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(fault_under_a_later_handler(GetParam()), testing::ExitedWithCode(handled_by_the_host),
              "out of bounds");
}

}  // namespace
}  // namespace backstop::test
