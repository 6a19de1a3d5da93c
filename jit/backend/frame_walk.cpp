// Walks compiled frames by their return addresses and fixed sizes.

#include <array>

#include "jit/backend/stubs.h"
#include "jit/code/frame_registry.h"
#include "runtime/store/instance.h"

namespace backstop::jit::backend {
namespace {

constexpr size_t remembered_places = 13;

struct Place {
  uintptr_t return_address = 0;
  const FrameMap* map = nullptr;
  FrameMap::Frames frames = FrameMap::Frames::none;
};

Place find_place(uintptr_t return_address) {
  const auto [map, offset] = FrameRegistry::instance().find(return_address);
  return {return_address, map, map->frames_at(offset)};
}

bool is_at(uintptr_t address, Stub stub) {
  return address == reinterpret_cast<uintptr_t>(address_of(stub));
}

}  // namespace

void walk_frames(const rt::Activation& link, rt::LiveFrames& frames, size_t stub_frame_words) {
  const auto& activation = reinterpret_cast<const CompiledActivation&>(link);
  const rt::Instance* instance = activation.exit_instance;
  const uintptr_t* stack = activation.exit_stack + stub_frame_words;
  std::array<Place, remembered_places> recent{};
  while (!is_at(*stack, Stub::enter_return) && !frames.is_complete()) {
    const uintptr_t return_address = *stack++;
    if (is_at(return_address, Stub::switch_return)) {
      instance = reinterpret_cast<const rt::Instance*>(*stack++);
      continue;
    }
    // Deep stacks repeat a few places.
    Place& place = recent[return_address % recent.size()];
    if (place.return_address != return_address) {
      place = find_place(return_address);
    }
    place.map->for_each(place.frames,
                        [&](rt::CodeOffset offset) { frames.append(instance->site(offset)); });
    const size_t frame_words = place.map->frame_size / sizeof(uintptr_t);
    stack += frame_words;
  }
}

}  // namespace backstop::jit::backend
