// The command line, the clock, waiting and the exit.

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

#include "js/engine/utf8.h"
#include "js/system/agent.h"
#include "js/system/waiting.h"

namespace backstop::js {
namespace {

JsValue list_of(const Realm& realm, const std::vector<std::string>& texts) {
  JsValue list = realm.array();
  for (uint32_t index = 0; index < texts.size(); ++index) {
    list.set(index, realm.string(well_formed(texts[index])));
  }
  return list;
}

JsValue describe_process(Agent& agent, const Arguments& /*arguments*/) {
  const Realm& realm = agent.realm();
  const ScriptProcess& shared = *agent.shared();
  JsValue facts = realm.object();
  facts.set("script", realm.string(shared.files.script()));
  facts.set("arguments", list_of(realm, shared.process.arguments()));
  facts.set("environment", list_of(realm, shared.process.environment()));
  facts.set("version", realm.string(version()));
  return facts;
}

JsValue resource_usage(Agent& agent, const Arguments& /*arguments*/) {
  constexpr double kibibyte = 1024;
  const Realm& realm = agent.realm();
  const auto microseconds = [&](const timeval& time) {
    return realm.number(static_cast<double>(time.tv_sec * std::micro::den + time.tv_usec));
  };
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  JsValue facts = realm.object();
  facts.set("user", microseconds(usage.ru_utime));
  facts.set("system", microseconds(usage.ru_stime));
  facts.set("peakMemory", realm.number(static_cast<double>(usage.ru_maxrss) * kibibyte));
  facts.set("heap", realm.number(static_cast<double>(realm.heap().size())));
  facts.set("room", realm.number(static_cast<double>(realm.heap().account().room())));
  facts.set("processors", realm.number(std::max(1U, std::thread::hardware_concurrency())));
  return facts;
}

// Until the time is up, the doorbell rings or, if that is asked for, there is input. Returns
// whether there is.
JsValue wait_for_events(Agent& agent, const Arguments& arguments) {
  Doorbell& doorbell = *agent.doorbell();
  SystemCall call{agent};
  std::array<pollfd, 2> requests{doorbell.request(), pollfd{-1, POLLIN, 0}};
  if (arguments.flag(1)) {
    const auto input = call.process().descriptors().file(posix::Fd::input).find_descriptor();
    if (!input) {
      return agent.realm().boolean(true);
    }
    requests.back().fd = *input;
  }
  call.wait(requests, deadline_in(doorbell.take_news() ? 0 : arguments.number(0)));
  if (requests.front().revents != 0) {
    doorbell.silence();
    doorbell.take_news();
  }
  return agent.realm().boolean(requests.back().revents != 0);
}

// QuickJS tells weak references of what one collection has freed only in the next.
JsValue collect_garbage(Agent& agent, const Arguments& /*arguments*/) {
  JS_RunGC(agent.realm().runtime());
  JS_RunGC(agent.realm().runtime());
  return {};
}

}  // namespace

void define_process_methods(Agent& agent, const JsValue& target) {
  define_methods<Agent>(agent.realm(), target, agent,
                        {
                            {"describeProcess", describe_process},
                            {"resourceUsage", resource_usage},
                            {"wait", wait_for_events},
                            {"now",
                             [](Agent& agent, const Arguments& /*arguments*/) {
                               const auto elapsed =
                                   std::chrono::steady_clock::now() - agent.shared()->start;
                               return agent.realm().number(Milliseconds{elapsed}.count());
                             }},
                            {"collectGarbage", collect_garbage},
                            {"exit",
                             [](Agent& agent, const Arguments& arguments) -> JsValue {
                               agent.realm().exit(static_cast<int>(arguments.integer(0)));
                               throw Thrown{};
                             }},
                        });
}

}  // namespace backstop::js
