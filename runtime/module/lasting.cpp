// The C library does not say why a destructor runs, but the order tells. `exit` calls what `atexit`
// was given and then the destructor functions. `dlclose` calls those that have no priority, then
// what `atexit` was given, with the destructors of static objects, and last those with a priority.
#include "runtime/module/lasting.h"

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace backstop::rt {
namespace {

struct LastingObject {
  const void* object;
  void (*destroy)(const void* object);
  LastingObject* earlier;
};

constinit std::atomic<LastingObject*> latest_lasting = nullptr;
constinit std::atomic<uint64_t> lasting_uses = 0;
constinit std::atomic<bool> awaits_exit = false;
constinit bool is_being_unloaded = false;

[[gnu::destructor]] void find_out_if_unloaded() {
  is_being_unloaded = awaits_exit;
}

constexpr int last_priority = 101;

[[gnu::destructor(last_priority)]] void destroy_lasting_objects() {
  // A library that was first used before `main` sees the order of `dlclose` at exit too.
  if (!is_being_unloaded || lasting_uses != 0) {
    return;
  }
  while (const std::unique_ptr<LastingObject> entry{latest_lasting.load()}) {
    latest_lasting = entry->earlier;
    entry->destroy(entry->object);
  }
}

}  // namespace

void destroy_when_unloaded(const void* object, void (*destroy)(const void* object)) {
  auto* const entry = new LastingObject{object, destroy, latest_lasting};
  while (!latest_lasting.compare_exchange_weak(entry->earlier, entry)) {
  }
  if (entry->earlier == nullptr) {
    awaits_exit = std::atexit([] { awaits_exit = false; }) == 0;
  }
}

LastingUse::LastingUse() {
  ++lasting_uses;
}

LastingUse::~LastingUse() {
  --lasting_uses;
}

}  // namespace backstop::rt
