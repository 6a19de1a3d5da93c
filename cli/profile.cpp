#include "cli/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <system_error>

#include "cli/status.h"

namespace backstop::cli {

void Profile::open(const std::string& module) {
  if (std::error_code absent; std::filesystem::equivalent(path_, module, absent)) {
    throw CommandLineError{fmt::format("--profile: {} is the module itself", printable(path_))};
  }
  file_.open(path_);
  if (!file_) {
    throw CommandLineError{fmt::format("--profile: cannot write {}: {}", printable(path_),
                                       std::generic_category().message(errno))};
  }
}

uint32_t Profile::number_of(const Frame& frame) {
  const auto [known, is_new] = numbers_.try_emplace({frame.function_index, frame.function_name},
                                                    static_cast<uint32_t>(names_.size()));
  if (is_new) {
    names_.push_back(function_name_of(frame));
  }
  return known->second;
}

void Profile::add(const Backtrace& backtrace, std::chrono::nanoseconds time) {
  const std::scoped_lock lock{mutex_};
  Stack stack;
  for (const Frame& frame : backtrace.frames) {
    if (backtrace.omitted != 0 && stack.size() == backtrace.omitted_before) {
      stack.push_back(number_of({"(more frames)", 0, 0}));
    }
    stack.push_back(number_of(frame));
  }
  std::ranges::reverse(stack);
  times_by_thread_[backtrace.thread][stack] += time;
}

void Profile::write(const std::string& title) {
  using nlohmann::json;
  const std::scoped_lock lock{mutex_};
  json frames = json::array();
  for (const std::string& name : names_) {
    frames.push_back({{"name", name}});
  }
  json profiles = json::array();
  for (const auto& [thread, times] : times_by_thread_) {
    json profile{{"type", "sampled"},
                 {"name", thread == 0 ? "main thread" : fmt::format("thread {}", thread)},
                 {"unit", "nanoseconds"},
                 {"startValue", 0}};
    std::chrono::nanoseconds total{};
    for (const auto& [stack, time] : times) {
      profile["samples"].push_back(stack);
      profile["weights"].push_back(time.count());
      total += time;
    }
    profile["endValue"] = total.count();
    profiles.push_back(std::move(profile));
  }
  file_ << json{{"$schema", "https://www.speedscope.app/file-format-schema.json"},
                {"exporter", "wasm-run"},
                {"name", printable(title)},
                {"shared", {{"frames", frames}}},
                {"profiles", profiles}}
        << '\n';
  if (!file_.flush()) {
    throw std::system_error{errno, std::generic_category(), "cannot write " + printable(path_)};
  }
}

}  // namespace backstop::cli
