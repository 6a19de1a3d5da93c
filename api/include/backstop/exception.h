// A WebAssembly exception in the host's hands. Tags (tag.h) make them.
#pragma once

#include <backstop/backtrace.h>
#include <backstop/detail/handle.h>
#include <backstop/error.h>
#include <backstop/slots.h>
#include <backstop/value.h>

#include <array>
#include <cstddef>
#include <optional>
#include <tuple>
#include <vector>

namespace backstop {

class AnyTag;
template <typename... Payload>
class Tag;

/// A tag and a payload. A call throws one when the guest does not catch it. A host function that
/// returns or throws one throws it into the guest, whether it is new or was caught earlier.
class Exception final : public Error {
 public:
  /// The same exception as `other`.
  Exception(const Exception& other) noexcept
      // Slot by slot: a block copy of a payload that was just written stalls the processor.
      : Error(other),
        tag_(other.tag_),
        box_(other.box_),
        slots_{other.slots_[0], other.slots_[1], other.slots_[2], other.slots_[3]} {}
  Exception& operator=(const Exception&) = default;
  ~Exception() override = default;

  /// A fixed text. The tag and the payload say more.
  [[nodiscard]] const char* what() const noexcept override;

  /// Its tag.
  [[nodiscard]] AnyTag tag() const;

  /// Its payload.
  [[nodiscard]] std::vector<Value> payload() const;

  /// Its payload, if its tag is `tag`.
  template <typename... Payload>
  [[nodiscard]] std::optional<std::tuple<Payload...>> match(const Tag<Payload...>& tag) const {
    const detail::Slot* slots = payload_if(tag);
    if (slots == nullptr) {
      return std::nullopt;
    }
    return detail::Values<Payload...>::read(tag_.store, slots);
  }

  /// The guest frames that it has left, from the one that threw it outwards. Unlike the rest of
  /// the exception, this outlasts the store.
  [[nodiscard]] Backtrace backtrace() const;

 private:
  friend detail::Access;
  template <typename... Payload>
  friend class Tag;

  static constexpr std::size_t inline_slots = 4;

  explicit Exception(const detail::Handle& tag,
                     const std::array<detail::Slot, inline_slots>& slots = {})
      : tag_(tag), slots_(slots) {}
  [[nodiscard]] const detail::Slot* payload_if(const AnyTag& tag) const;

  detail::Handle tag_;
  /// The exception in the store's heap. Null for a new one whose payload is a few numbers, which
  /// stay in `slots_` so that throwing allocates nothing.
  Ref box_;
  std::array<detail::Slot, inline_slots> slots_;
};

}  // namespace backstop
