#include "js/system/agent.h"

#include <cstring>
#include <utility>

#include "js/system/channel.h"
#include "js/system/worker.h"
#include "posix/host_file.h"

namespace backstop::js {
namespace {

JsValue system_error(Realm& realm, posix::CallError failure) {
  const int number = failure.error == posix::not_capable ? EACCES : failure.error;
  const char* const code = strerrorname_np(number);
  JsValue error = realm.error(posix::describe({number}));
  error.set("errno", realm.number(-number));
  error.set("code", realm.string(code == nullptr ? "UNKNOWN" : code));
  return error;
}

}  // namespace

Agent::Agent(std::shared_ptr<ScriptProcess> shared, std::unique_ptr<Store> store)
    : shared_(std::move(shared)),
      store_(std::move(store)),
      realm_(*store_, shared_->limits),
      shared_buffers_(realm_),
      bridge_(realm_, shared_buffers_) {}

Agent::~Agent() {
  stop_all(workers_);
  realm_.close();
  store_.reset();
}

void Agent::run(const std::shared_ptr<Endpoint>& control) try {
  speed_up_byte_arrays(realm_);
  const JsValue native = realm_.object();
  define_script_methods(realm_, native);
  define_text_methods(realm_, native);
  define_data_methods(realm_, native);
  define_idiom_methods(realm_, native);
  define_module_methods(bridge_, native);
  define_entity_methods(bridge_, native);
  bridge_.tasks.define_methods_in(native);
  bridge_.traces.define_methods_in(native);
  define_file_methods(*this, native);
  define_process_methods(*this, native);
  define_channel_methods(*this, native);
  define_worker_methods(*this, native);
  define_atomics_methods(*this, native);
  if (control) {
    native.set("control", make_port(*this, control));
  }
  const JsValue boot = realm_.object();
  native.get("loadPacked").call({realm_.string("boot.js")}).call({boot});
  boot.get("start").call({native});
} catch (const Thrown&) {
  if (!realm_.is_stopping()) {
    report_failure_of_library();
  }
}

// The library reports the script's errors itself, unless it lacks the memory or has been damaged.
void Agent::report_failure_of_library() {
  std::string cause = "out of memory";
  try {
    const JsValue error = realm_.own(JS_GetException(realm_.context()));
    if (!realm_.heap().has_met_limit()) {
      cause = printable(error.text());
    }
  } catch (const Thrown&) {
    cause = "an error that cannot be shown";
  }
  realm_.exit(Realm::failed_status);
  try {
    SystemCall call{*this};
    call.process().write_text(posix::Fd::error, "wasm-run: the script failed: " + cause + '\n',
                              call);
  } catch (const posix::PipeSignal&) {
    return;
  } catch (const posix::Interrupted&) {
    return;
  }
}

JsValue Agent::run(const Method<Agent>& method, const Arguments& arguments) {
  try {
    return method.body(*this, arguments);
  } catch (const posix::CallError& failure) {
    JS_Throw(realm_.context(), system_error(realm_, failure).release());
  } catch (const posix::PipeSignal&) {
    realm_.exit(WasiOptions::broken_pipe_status);
  } catch (const posix::Interrupted&) {
    realm_.note_interruption();
  }
  throw Thrown{};
}

}  // namespace backstop::js
