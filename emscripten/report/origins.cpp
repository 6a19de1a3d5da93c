#include "emscripten/report/origins.h"

#include <algorithm>
#include <span>

#include "api/frame_sources.h"
#include "api/recent_throws.h"
#include "emscripten/program/guest.h"
#include "emscripten/report/plumbing.h"
#include "emscripten/report/thrown_object.h"
#include "runtime/module/function_decoder.h"

namespace backstop::emscripten {
namespace {

using internal::Throw;
using internal::Throws;

// Null for a frame of a side module.
const rt::Function* function_of(const rt::Module& module, const Frame& frame) {
  const rt::FunctionIndex index{frame.function_index};
  const rt::CodeOffset offset{static_cast<uint32_t>(frame.offset)};
  return module.function_at(offset) == index ? &module.functions[index] : nullptr;
}

// With Wasm exceptions, whether it came through __cxa_throw. A module without names shows only the
// signature of that.
bool is_first_throw(const Instance& instance, const Throw& record) {
  constexpr size_t deepest = 2;  // It calls _Unwind_RaiseException.
  const rt::Module& module = module_of(instance);
  const auto is_cxa_throw = [&](const Frame& frame) {
    const rt::Function* const function = function_of(module, frame);
    return frame.function_name.empty() ? function != nullptr && signature_of(*function->type) ==
                                                                    with_pointers(module, "vppp")
                                       : frame.function_name == "__cxa_throw";
  };
  const std::span<const Frame> frames = record.backtrace.frames;
  return !is_dependent_payload(instance, record.payload) &&
         std::ranges::any_of(frames.first(std::min(frames.size(), deepest)), is_cxa_throw);
}

Throws only_of(const Instance& instance, const TypedObject& object, Throws throws) {
  std::erase_if(throws,
                [&](const Throw& each) { return !is_payload_of(instance, each.payload, object); });
  return throws;
}

// How many of `throws`, latest first, lead back to the first one, if they do.
std::optional<size_t> length_of_history(const Instance& instance, const TypedObject& object,
                                        const Throws& throws) {
  if (const std::optional<uint64_t> rethrows = count_rethrows(instance, object)) {
    return *rethrows < throws.size() ? std::optional{*rethrows + 1} : std::nullopt;
  }
  const auto first = std::ranges::find_if(
      throws, [&](const Throw& each) { return is_first_throw(instance, each); });
  return first == throws.end() ? std::nullopt : std::optional<size_t>{first - throws.begin() + 1};
}

// An optimiser puts __cxa_throw inside its only caller. Then all first throws come from one place,
// and nothing has gone through a function with that name.
std::optional<size_t> length_by_place(const Instance& instance, const Throws& throws) {
  const auto place_of = [](const Throw& each) {
    return each.backtrace.frames.empty() ? 0 : each.backtrace.frames.front().offset;
  };
  const auto is_rethrow = [&](const Throw& each) {
    return is_dependent_payload(instance, each.payload) ||
           std::ranges::count(each.backtrace.frames, "__cxa_rethrow", &Frame::function_name) != 0;
  };
  if (throws.empty() || is_rethrow(throws.back())) {
    return std::nullopt;
  }
  return std::ranges::find(throws, place_of(throws.back()), place_of) - throws.begin() + 1;
}

// Their order is not known, so one thread alone must have had an object at this address.
Throws on_another_thread(const Instance& instance, const TypedObject& object) {
  Throws found;
  for (Throws& throws : internal::throws_of_ended_threads(internal::store_of(instance))) {
    Throws matching = only_of(instance, object, std::move(throws));
    if (!matching.empty() && !found.empty()) {
      return {};
    }
    found.insert(found.end(), matching.begin(), matching.end());
  }
  return found;
}

bool has_landing_pads(const rt::Module& module, const Frame& frame) {
  if (function_of(module, frame) == nullptr) {
    return false;
  }
  rt::FunctionDecoder decoder{module, rt::FunctionIndex{frame.function_index}};
  while (const rt::Instruction* const instruction = decoder.next()) {
    if (instruction->opcode == rt::Opcode::call &&
        module.function_name(instruction->first<rt::FunctionIndex>()).starts_with("invoke_")) {
      return true;
    }
  }
  return false;
}

}  // namespace

ThrowHistory history_of(const Instance& instance, const TypedObject& object) {
  Throws throws = only_of(instance, object, internal::recent_throws(internal::store_of(instance)));
  std::optional<size_t> length = length_of_history(instance, object, throws);
  if (!length) {
    const Throws earlier = on_another_thread(instance, object);
    throws.insert(throws.end(), earlier.begin(), earlier.end());
    length = length_of_history(instance, object, throws);
  }
  if (!length && !count_rethrows(instance, object)) {
    length = length_by_place(instance, throws);
  }
  ThrowHistory history{.throws = {}, .is_whole = length.has_value()};
  for (size_t position = length.value_or(throws.size()); position-- > 0;) {
    history.throws.push_back(std::move(throws[position].backtrace));
  }
  return history;
}

Backtrace whole_jump(const Instance& instance, const Exception& jump) {
  Backtrace whole = jump.backtrace();
  const rt::TagInstance* const tag = &internal::runtime_of(jump.tag());
  Throws jumps = internal::recent_throws(internal::store_of(instance));
  std::erase_if(jumps, [&](const Throw& each) { return each.tag != tag; });
  if (!jump.payload().empty() || jumps.empty() || jumps.front().backtrace.frames != whole.frames) {
    return whole;
  }
  drop_plumbing(whole);
  // A function with landing pads makes its own jumps through an invoke_*, and so never leaves by
  // one. If it has left, it was passing one on.
  bool was_passed_on =
      !whole.frames.empty() && has_landing_pads(module_of(instance), whole.frames.front());
  for (auto earlier = jumps.begin() + 1; was_passed_on && earlier != jumps.end(); ++earlier) {
    Backtrace inner = std::move(earlier->backtrace);
    drop_plumbing(inner);
    const size_t frames_left = inner.frames.size() - (earlier->ends_in_handler ? 1 : 0);
    was_passed_on = !inner.frames.empty() && frames_left != 0 &&
                    has_landing_pads(module_of(instance), inner.frames.front());
    drop_innermost(whole, earlier->ends_in_handler && !inner.frames.empty() ? 1 : 0);
    detail::append_frames(inner, whole);
    whole = std::move(inner);
  }
  return whole;
}

}  // namespace backstop::emscripten
