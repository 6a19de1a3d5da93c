#include "jit/code/linker.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>
#include <utility>

#include "jit/code/code_space.h"
#include "jit/code/frame_registry.h"
#include "jit/code/target.h"

namespace backstop::jit {
namespace {

constexpr size_t first_chunk_size = size_t{16} << 10;
constexpr size_t largest_chunk_size = size_t{1} << 20;

// Volatile, so that it is one store even where it is not aligned.
void set_displacement(const uint8_t* displacement, const uint8_t* target) {
  struct [[gnu::packed]] Unaligned {
    int32_t value;
  };
  auto* field = reinterpret_cast<volatile Unaligned*>(CodeSpace::instance().writable(displacement));
  field->value = static_cast<int32_t>(target - (displacement + sizeof(int32_t)));
}

void set_word(const uint8_t* word, uint64_t value) {
  std::memcpy(CodeSpace::instance().writable(word), &value, sizeof(value));
}

}  // namespace

Linker::~Linker() {
  for (const std::span<const uint8_t> chunk : chunks_) {
    FrameRegistry::instance().remove_within(chunk);
    CodeSpace::instance().release(chunk);
  }
}

const uint8_t* Linker::allocate(size_t size, size_t alignment, size_t skew) {
  if (unused_.size() < size + alignment) {
    const size_t usual = chunks_.empty() ? first_chunk_size
                                         : std::min(2 * chunks_.back().size(), largest_chunk_size);
    chunks_.reserve(chunks_.size() + 1);
    unused_ =
        chunks_.emplace_back(CodeSpace::instance().allocate(std::max(usual, size + alignment)));
  }
  const size_t padding = (skew - reinterpret_cast<uintptr_t>(unused_.data())) % alignment;
  const uint8_t* start = unused_.data() + padding;
  unused_ = unused_.subspan(padding + size);
  return start;
}

const uint8_t* Linker::direct_target(rt::FunctionIndex function, const uint8_t* displacement) {
  Callee& callee = callees_[function];
  if (callee.target == nullptr) {
    const std::vector<uint8_t> bytes = target::forwarder(layout_.function(function));
    callee.target = allocate(bytes.size(), 1, 0);
    std::ranges::copy(bytes, CodeSpace::instance().writable(callee.target));
  }
  if (!callee.is_compiled) {
    callee.waiting.push_back(displacement);
  }
  return callee.target;
}

std::span<const uint8_t> Linker::place(MachineCode code, std::optional<rt::FunctionIndex> defines) {
  if (CodeSpace::instance().is_lost()) {
    throw std::bad_alloc{};
  }
  const std::span<const uint8_t> bytes = std::span{code.bytes}.subspan(code.checked_entry);
  const std::scoped_lock lock{mutex_};
  callees_.resize(function_count_, {});
  const uint8_t* first = allocate(bytes.size(), MachineCode::alignment, code.checked_entry);
  const uint8_t* origin = first - code.checked_entry;
  std::ranges::copy(bytes, CodeSpace::instance().writable(first));

  for (const Relocation& relocation : code.relocations) {
    const uint8_t* field = origin + relocation.offset;
    switch (relocation.kind) {
      case Relocation::Kind::stub:
        set_displacement(field, target::stub_address(relocation.value));
        break;
      case Relocation::Kind::function:
        set_displacement(field,
                         direct_target(static_cast<rt::FunctionIndex>(relocation.value), field));
        break;
      case Relocation::Kind::own_code:
        set_word(field, reinterpret_cast<uintptr_t>(origin + relocation.value));
        break;
      case Relocation::Kind::type:
        set_word(field, relocation.value);
    }
  }
  FrameRegistry::instance().add(first, origin, std::move(code.frames));

  if (defines) {
    // x86 keeps stores in order, so the code is complete before any call can reach it.
    std::atomic_signal_fence(std::memory_order_release);
    Callee& callee = callees_[*defines];
    callee.target = origin + code.direct_entry;
    callee.is_compiled = true;
    for (const uint8_t* displacement : std::exchange(callee.waiting, {})) {
      set_displacement(displacement, callee.target);
    }
  }
  return {first, bytes.size()};
}

}  // namespace backstop::jit
