#include "js/script.h"

#include <fmt/core.h>

#include <utility>

#include "js/system/agent.h"

namespace backstop::js {

Script::Script(const Engine& engine, const StoreLimits& limits, WasiOptions options,
               const std::string& path) try {
  if (options.allow_all) {
    options.directories.insert(options.directories.begin(), {.host_path = "/"});
  }
  auto store = std::make_unique<Store>(engine, limits);
  auto shared = std::make_shared<ScriptProcess>(*store, limits, std::move(options), path);
  shared->process.declare_grants_to(engine);
  main_ = std::make_unique<Agent>(std::move(shared), std::move(store));
} catch (const posix::CallError& failure) {
  throw ResourceError{
      fmt::format("cannot set up the files of {}: {}", printable(path), posix::describe(failure))};
} catch (const Thrown&) {
  throw ResourceError{"there is no memory or stack for the JavaScript engine"};
}

Script::~Script() = default;

const Store& Script::store() const {
  return main_->realm().store();
}

Ending Script::run() {
  main_->run();
  const Realm& realm = main_->realm();
  const SystemCall call{*main_};
  return {.status = realm.exit_status(),
          .backtrace = main_->bridge().traces.frames_of_interruption(),
          .denied_path = call.process().denied_path(),
          .has_met_memory_limit = realm.heap().has_met_limit() || realm.is_out_of_memory(),
          .has_seen_part_of_memory = main_->bridge().objects.has_cut_a_buffer()};
}

}  // namespace backstop::js
