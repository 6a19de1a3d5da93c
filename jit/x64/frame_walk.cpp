// Walks compiled frames by their return addresses and fixed sizes.

#include <algorithm>

#include "jit/code/frame_registry.h"
#include "jit/x64/stubs.h"
#include "runtime/store/instance.h"

namespace backstop::jit::x64 {
namespace {

bool is_at(uintptr_t address, Stub stub) {
  return address == reinterpret_cast<uintptr_t>(address_of(stub));
}

}  // namespace

void walk(const rt::Activation& link, std::vector<rt::Site>& sites) {
  const auto& activation = reinterpret_cast<const CompiledActivation&>(link);
  const rt::Instance* instance = activation.exit_instance;
  const uintptr_t* stack = activation.exit_stack + stub_frame_words;
  while (!is_at(*stack, Stub::enter_return)) {
    const uintptr_t return_address = *stack++;
    if (is_at(return_address, Stub::switch_return)) {
      instance = reinterpret_cast<const rt::Instance*>(*stack++);
      continue;
    }
    const auto [frames, offset] = FrameRegistry::instance().find(return_address);
    ir::SiteId site =
        std::ranges::lower_bound(frames->points, offset, {}, &FrameMap::Point::offset)->site;
    for (; site != ir::no_site; site = frames->sites[site].inlined_at) {
      sites.push_back(instance->site(frames->sites[site].offset));
    }
    const size_t frame_words = frames->frame_size / sizeof(uintptr_t);
    stack += frame_words;
  }
}

}  // namespace backstop::jit::x64
