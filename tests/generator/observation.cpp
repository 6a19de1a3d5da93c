#include "tests/generator/observation.h"

#include <backstop/backstop.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "tests/generator/random.h"
#include "tests/support/files.h"

namespace backstop::generator {
namespace {

// One round of calls for each; observe.mjs has the same.
constexpr std::array round_arguments{0, 5, -1'234'567};
constexpr std::string_view detail_indent = "  ";
// Binaryen's programs ask for arrays of many gigabytes. Whether one of those fits in the heap can
// depend on a stale word in a tier's frame, so they are all refused.
constexpr uint64_t max_memory = uint64_t{256} << 20;

bool is_number(const ValueType& type) {
  return type.kind < ValueKind::v128;
}

Value number_of(const ValueType& type, int32_t number) {
  switch (type.kind) {
    case ValueKind::i64:
      return int64_t{number};
    case ValueKind::f32:
      return static_cast<float>(number);
    case ValueKind::f64:
      return static_cast<double>(number);
    default:
      return number;
  }
}

// As JavaScript sees it, where only an i64 is not a double. NaNs are all alike.
std::string show_double(double number) {
  if (std::isnan(number)) {
    return "nan";
  }
  const bool is_small_integer = std::abs(number) <= UINT32_MAX && number == std::trunc(number) &&
                                !(number == 0 && std::signbit(number));
  return is_small_integer ? std::to_string(static_cast<int64_t>(number))
                          : fmt::format("bits:{:x}", std::bit_cast<uint64_t>(number));
}

std::string show(std::span<const Value> values) {
  std::string text;
  for (const Value& value : values) {
    text += ' ';
    switch (value.kind()) {
      case ValueKind::i32:
        text += std::to_string(value.i32());
        break;
      case ValueKind::i64:
        text += std::to_string(value.i64());
        break;
      case ValueKind::f32:
        text += show_double(value.f32());
        break;
      case ValueKind::f64:
        text += show_double(value.f64());
        break;
      default:
        text += to_string(value);
    }
  }
  return text;
}

// FNV-1a over 32-bit words.
uint32_t hash(std::span<const uint8_t> bytes) {
  uint32_t state = 0x811C9DC5;
  for (size_t offset = 0; offset < bytes.size(); offset += sizeof(uint32_t)) {
    uint32_t word = 0;
    std::memcpy(&word, &bytes[offset], sizeof(word));
    state = (state ^ word) * 0x01000193;
  }
  return state;
}

class Observer {
 public:
  Observer(Tier tier, const Conditions& conditions, const std::string& cache)
      : engine_(engine_options(tier, conditions, cache)),
        store_(engine_, {.max_memory = max_memory,
                         .collect_at_every_allocation = conditions.collect_at_every_allocation}),
        tag_(store_) {}

  std::string run(std::span<const uint8_t> binary);
  Statistics statistics() const { return engine_.statistics(); }

 private:
  EngineOptions engine_options(Tier tier, const Conditions& conditions, const std::string& cache);
  std::optional<Extern> provide(const Import& import);
  Result<> call_host(const std::string& name, std::span<const Value> arguments,
                     std::span<Value> results);
  void call_export(const Export& item, int32_t argument);
  void note_state(const Export& item);
  void note_failure(std::string_view action, const Failure& failure);
  void note_frames(const Backtrace& backtrace);

  std::string text_;
  Engine engine_;
  Store store_;
  Tag<int32_t> tag_;
  std::optional<Instance> instance_;
};

EngineOptions Observer::engine_options(Tier tier, const Conditions& conditions,
                                       const std::string& cache) {
  EngineOptions options{.tier = tier, .interruptible_loops = conditions.interruptible_loops};
  options.cache_directory = cache;
  if (conditions.trace_unwind) {
    options.trace_unwind = [this](std::string_view line) {
      // The sign of a NaN in a payload is not fixed.
      std::string copy{line};
      std::erase(copy, '-');
      text_.append(detail_indent).append(copy);
    };
  }
  return options;
}

std::string Observer::run(std::span<const uint8_t> binary) {
  const Module module = Module::from_bytes(engine_, binary);
  Linker linker{store_};
  linker.add_resolver([this](const Module&, const Import& import) { return provide(import); });
  const Result<Instance> instance = linker.try_instantiate(module);
  if (!instance) {
    note_failure("instantiate", instance.failure());
    return text_;
  }
  instance_ = instance.value();

  std::vector<Export> observed = module.exports();
  std::erase_if(observed, std::not_fn(is_observed));
  for (const int32_t argument : round_arguments) {
    for (const Export& item : observed) {
      call_export(item, argument);
    }
  }
  for (const Export& item : observed) {
    note_state(item);
  }
  return text_;
}

std::optional<Extern> Observer::provide(const Import& import) {
  if (const auto* type = std::get_if<FuncType>(&import.type)) {
    return Func{store_, *type, [this, name = import.name](Caller&, auto arguments, auto results) {
                  return call_host(name, arguments, results);
                }};
  }
  return tag_;
}

Result<> Observer::call_host(const std::string& name, std::span<const Value> arguments,
                             std::span<Value> results) {
  text_ += fmt::format("host {}:{}\n", name, show(arguments));
  if (name == "echo" || name == "raise") {
    std::ranges::copy(arguments, results.begin());
  }
  if (name == "raise" && (arguments[0].i32() & 1) != 0) {
    return tag_(arguments[0].i32());
  }
  if (name == "reenter") {
    results[0] = instance_.value().func("callback").call(arguments).front();
  }
  return {};
}

void Observer::call_export(const Export& item, int32_t argument) {
  const auto* type = std::get_if<FuncType>(&item.type);
  if (type == nullptr) {
    return;
  }
  std::vector<Value> arguments;
  arguments.reserve(type->params.size());
  for (const ValueType& param : type->params) {
    arguments.push_back(number_of(param, argument));
  }
  const std::string action = fmt::format("call {}({})", item.name, argument);
  const Result<std::vector<Value>> result = instance_->func(item.name).try_call(arguments);
  if (result) {
    text_ += fmt::format("{}:{}\n", action, show(result.value()));
  } else {
    note_failure(action, result.failure());
  }
}

void Observer::note_state(const Export& item) {
  if (std::holds_alternative<GlobalType>(item.type)) {
    text_ +=
        fmt::format("{}:{}\n", item.name, show(std::array{instance_->global(item.name).get()}));
  } else if (std::holds_alternative<MemoryType>(item.type)) {
    const std::span<const uint8_t> bytes = instance_->memory(item.name).bytes();
    text_ += fmt::format("{}: {} bytes, hash {}\n", item.name, bytes.size(), hash(bytes));
  }
}

void Observer::note_failure(std::string_view action, const Failure& failure) {
  if (const Exception* exception = failure.exception()) {
    text_ += fmt::format("{}: exception\n{}payload{}\n", action, detail_indent,
                         show(exception->payload()));
    note_frames(exception->backtrace());
  } else if (const Trap* trap = failure.trap()) {
    text_ += fmt::format("{}: trap\n{}{}\n", action, detail_indent, trap->message());
    // How deep a stack gets depends on the size of its frames.
    if (trap->kind() != TrapKind::stack_exhausted) {
      note_frames(trap->backtrace());
    }
  } else {
    failure.raise();
  }
}

void Observer::note_frames(const Backtrace& backtrace) {
  text_.append(detail_indent).append("frames");
  for (const Frame& frame : backtrace.frames) {
    text_ += fmt::format(" {}@{:#x}", frame.function_index, frame.offset);
  }
  text_ += '\n';
}

// Sets a variable of the environment while it lives, if there is a value.
class Switch {
 public:
  // NOLINTBEGIN(concurrency-mt-unsafe): see compare_tiers.
  Switch(const char* name, std::optional<uint64_t> value) : name_(value ? name : nullptr) {
    if (value) {
      setenv(name, std::to_string(*value).c_str(), 1);
    }
  }
  ~Switch() {
    if (name_ != nullptr) {
      unsetenv(name_);
    }
  }
  // NOLINTEND(concurrency-mt-unsafe)
  Switch(const Switch&) = delete;
  Switch& operator=(const Switch&) = delete;

 private:
  const char* name_;
};

struct Run {
  std::string text;
  Statistics statistics;
};

Run run_once(std::span<const uint8_t> binary, Tier tier, Conditions conditions,
             const std::string& cache) {
  // Each step of a trace decodes a whole function.
  constexpr size_t largest_traced = 8000;
  conditions.trace_unwind = conditions.trace_unwind && binary.size() <= largest_traced;
  const Switch false_profiles{"BACKSTOP_FALSE_PROFILES", conditions.false_profiles};
  Observer observer{tier, conditions, cache};
  return {observer.run(binary), observer.statistics()};
}

std::optional<std::string> compare_with_cache(std::span<const uint8_t> binary,
                                              const Conditions& conditions,
                                              std::string_view expected) {
  const test::TempDir folder;
  const Switch caches_all{"BACKSTOP_CACHE_ALL", 1};
  const Run first = run_once(binary, Tier::jit, conditions, folder.path());
  if (auto difference = find_difference(expected, first.text, "jit")) {
    return difference;
  }
  const Run second = run_once(binary, Tier::jit, conditions, folder.path());
  if (second.statistics.functions_restored != first.statistics.functions_compiled) {
    return "the second run did not take its code from the cache";
  }
  return find_difference(expected, second.text, "cached");
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace

Conditions Conditions::for_seed(uint64_t seed) {
  Random random{~seed};
  Conditions conditions{.interruptible_loops = random.percent(20),
                        .trace_unwind = random.percent(5),
                        .collect_at_every_allocation = random.percent(15),
                        .false_profiles = std::nullopt,
                        .uses_cache = random.percent(10)};
  if (random.percent(70)) {
    conditions.false_profiles = seed;
  }
  return conditions;
}

bool is_observed(const Export& item) {
  if (const auto* function = std::get_if<FuncType>(&item.type)) {
    return std::ranges::all_of(function->params, is_number) &&
           std::ranges::all_of(function->results, is_number);
  }
  if (const auto* global = std::get_if<GlobalType>(&item.type)) {
    return is_number(global->value);
  }
  return std::holds_alternative<MemoryType>(item.type);
}

std::string observe(std::span<const uint8_t> binary, Tier tier, const Conditions& conditions) {
  return run_once(binary, tier, conditions, "").text;
}

std::string without_details(std::string_view observation) {
  std::string kept;
  while (!observation.empty()) {
    if (const std::string_view line = take_line(observation); !line.starts_with(detail_indent)) {
      kept.append(line).append("\n");
    }
  }
  return kept;
}

std::optional<std::string> find_difference(std::string_view expected, std::string_view actual,
                                           std::string_view actual_name) {
  std::string_view heading = "the start";
  while (!expected.empty() || !actual.empty()) {
    const std::string_view expected_line = take_line(expected);
    const std::string_view actual_line = take_line(actual);
    if (expected_line != actual_line) {
      return fmt::format("{} differs after `{}`\n  interp: {}\n  {}: {}", actual_name, heading,
                         expected_line, actual_name, actual_line);
    }
    if (!expected_line.starts_with(detail_indent)) {
      heading = expected_line;
    }
  }
  return std::nullopt;
}

std::optional<std::string> compare_tiers(std::span<const uint8_t> binary,
                                         const Conditions& conditions) {
  const std::string expected = observe(binary, Tier::interp, conditions);
  if (!has_jit()) {
    return std::nullopt;
  }
  if (auto difference =
          conditions.uses_cache
              ? compare_with_cache(binary, conditions, expected)
              : find_difference(expected, observe(binary, Tier::jit, conditions), "jit")) {
    return difference;
  }
  if (conditions.skips_stress) {
    return std::nullopt;
  }
  return find_difference(expected, observe(binary, Tier::stress, conditions), "stress");
}

}  // namespace backstop::generator
