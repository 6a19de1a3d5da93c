// Tags, which tell exceptions apart. Two tags match only if they are the same tag.
#pragma once

#include <backstop/detail/handle.h>
#include <backstop/exception.h>
#include <backstop/slots.h>
#include <backstop/types.h>
#include <backstop/value.h>

#include <array>
#include <span>

namespace backstop {

class Store;

/// A tag whose payload type is known only at run time.
class AnyTag {
 public:
  /// A new tag, unlike any other.
  AnyTag(Store& store, const TagType& type);

  /// The type of its payload.
  [[nodiscard]] TagType type() const;

  /// A new exception. Throws `UsageError` if `payload` does not fit the tag.
  [[nodiscard]] Exception make_exception(std::span<const Value> payload) const;

  /// Whether both are the same tag.
  bool operator==(const AnyTag&) const = default;

 private:
  friend detail::Access;
  template <typename... Payload>
  friend class Tag;

  explicit AnyTag(const detail::Handle& handle) : handle_(handle) {}
  void require_type(const TagType& expected) const;

  detail::Handle handle_;
};

/// A tag whose payload is one value of each of the types `Payload`.
template <typename... Payload>
class Tag : public AnyTag {
 public:
  /// A new tag, unlike any other.
  explicit Tag(Store& store) : AnyTag(store, {Layout::types()}) {}

  /// The same tag as `tag`. Throws `UsageError` if its payload has other types.
  explicit Tag(const AnyTag& tag) : AnyTag(tag) { require_type({Layout::types()}); }

  /// A new exception. A host function that returns it throws it at the cost of a return.
  [[nodiscard]] Exception operator()(const Payload&... payload) const {
    if constexpr (Layout::has_references || Layout::width > Exception::inline_slots) {
      return make_exception(std::array<Value, sizeof...(Payload)>{Value{payload}...});
    } else {
      // In registers first: copying the exception would otherwise wait for a narrower store.
      std::array<detail::Slot, Exception::inline_slots> slots{};
      Layout::write_each(handle_.store, slots.data(), payload...);
      return Exception{handle_, slots};
    }
  }

 private:
  using Layout = detail::Values<Payload...>;
};

}  // namespace backstop
