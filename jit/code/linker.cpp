#include "jit/code/linker.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "jit/code/code_space.h"
#include "jit/code/frame_registry.h"
#include "jit/code/target.h"

namespace backstop::jit {
namespace {

constexpr size_t first_chunk_size = size_t{16} << 10;
constexpr size_t largest_chunk_size = CodeSpace::huge_page_size;

bool reaches(const uint8_t* branch, const uint8_t* destination) {
  return destination != nullptr &&
         static_cast<size_t>(std::abs(destination - branch)) < target::branch_reach();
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

void Linker::reserve(size_t size) {
  if (unused_.size() < size) {
    const size_t usual = chunks_.empty() ? first_chunk_size
                                         : std::min(2 * chunks_.back().size(), largest_chunk_size);
    chunks_.reserve(chunks_.size() + 1);
    unused_ = chunks_.emplace_back(CodeSpace::instance().allocate(std::max(usual, size)));
  }
}

const uint8_t* Linker::allocate(size_t size, size_t alignment, size_t skew) {
  reserve(size + alignment - 1);
  const size_t padding = (skew - reinterpret_cast<uintptr_t>(unused_.data())) % alignment;
  const uint8_t* start = unused_.data() + padding;
  unused_ = unused_.subspan(padding + size);
  return start;
}

// Where instructions must be aligned, the size of all code is a multiple of theirs.
const uint8_t* Linker::add_bridge(std::span<const uint8_t> bytes) {
  const uint8_t* bridge = allocate(bytes.size(), 1, 0);
  std::ranges::copy(bytes, CodeSpace::instance().writable(bridge));
  CodeSpace::flush({bridge, bytes.size()});
  return bridge;
}

const uint8_t* Linker::direct_target(rt::FunctionIndex function, const uint8_t* branch) {
  Callee& callee = callees_[function];
  if (reaches(branch, callee.direct_entry)) {
    return callee.direct_entry;
  }
  if (!reaches(branch, callee.forwarder)) {
    callee.forwarder = add_bridge(target::forwarder(layout_.function(function)));
  }
  if (callee.direct_entry == nullptr) {
    add_waiting(callee, branch);
  }
  return callee.forwarder;
}

void Linker::add_waiting(Callee& callee, const uint8_t* branch) {
  if (first_free_ == no_branch) {
    waiting_.push_back({nullptr, no_branch});
    first_free_ = static_cast<uint32_t>(waiting_.size() - 1);
  }
  const uint32_t entry = std::exchange(first_free_, waiting_[first_free_].next);
  waiting_[entry] = {branch, std::exchange(callee.first_waiting, entry)};
}

const uint8_t* Linker::stub_target(uint64_t stub, const uint8_t* branch) {
  const uint8_t* destination = target::stub_address(stub);
  if (reaches(branch, destination)) {
    return destination;
  }
  const uint8_t*& veneer = veneers_[destination];
  if (!reaches(branch, veneer)) {
    veneer = add_bridge(target::veneer(destination));
  }
  return veneer;
}

// A thread that goes on seeing the old branch for a while takes the forwarder, which still works.
void Linker::redirect_calls(rt::FunctionIndex function, const uint8_t* direct_entry) {
  Callee& callee = callees_[function];
  callee.direct_entry = direct_entry;
  while (callee.first_waiting != no_branch) {
    const uint32_t entry = callee.first_waiting;
    callee.first_waiting = std::exchange(waiting_[entry].next, std::exchange(first_free_, entry));
    const uint8_t* branch = waiting_[entry].branch;
    if (reaches(branch, direct_entry)) {
      target::set_branch(branch, direct_entry);
      CodeSpace::flush({branch, sizeof(uint32_t)});
    }
  }
}

std::span<const uint8_t> Linker::place(MachineCode code, std::optional<rt::FunctionIndex> defines) {
  if (CodeSpace::instance().is_lost()) {
    throw std::bad_alloc{};
  }
  const std::span<const uint8_t> bytes = std::span{code.bytes}.subspan(code.checked_entry);
  const std::scoped_lock lock{mutex_};
  callees_.resize(function_count_, {});
  if (CodeSpace::instance().capacity() > target::branch_reach()) {
    reserve(bytes.size() + MachineCode::alignment +
            code.relocations.size() * target::longest_bridge);
  }
  const uint8_t* first = allocate(bytes.size(), MachineCode::alignment, code.checked_entry);
  const uint8_t* origin = first - code.checked_entry;
  std::ranges::copy(bytes, CodeSpace::instance().writable(first));

  for (const Relocation& relocation : code.relocations) {
    const uint8_t* field = origin + relocation.offset;
    switch (relocation.kind) {
      case Relocation::Kind::stub:
        target::set_branch(field, stub_target(relocation.value, field));
        break;
      case Relocation::Kind::function:
        target::set_branch(field,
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

  CodeSpace::flush({first, bytes.size()});
  target::publish_code();
  if (defines) {
    redirect_calls(*defines, origin + code.direct_entry);
  }
  return {first, bytes.size()};
}

}  // namespace backstop::jit
