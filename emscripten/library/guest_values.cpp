#include <backstop/guest_values.h>

#include <fmt/format.h>

#include <utility>

#include "emscripten/library/state.h"

namespace backstop {

GuestBuffer::GuestBuffer(std::shared_ptr<detail::LibraryState> library, Address address,
                         uint64_t size)
    : library_(std::move(library)), address_(address), size_(size) {}

GuestBuffer& GuestBuffer::operator=(GuestBuffer&& other) noexcept {
  GuestBuffer taken{std::move(other)};
  std::swap(library_, taken.library_);
  std::swap(address_, taken.address_);
  std::swap(size_, taken.size_);
  return *this;
}

// If the guest is gone, or fails in `free`, there is nobody to tell.
GuestBuffer::~GuestBuffer() {
  if (library_) {
    static_cast<void>(attempt([this] { library_->free(address_); }));
  }
}

std::span<uint8_t> GuestBuffer::bytes() const {
  if (!library_) {
    throw UsageError{"this buffer has been moved from or released"};
  }
  return library_->memory().bytes(static_cast<uint64_t>(address_), size_);
}

Address GuestBuffer::release() noexcept {
  const Address released = address();
  library_.reset();
  return released;
}

int64_t detail::integer_in(const Value& value, bool is_signed) {
  if (value.kind() == ValueKind::i64) {
    return value.i64();
  }
  return is_signed ? int64_t{value.i32()} : int64_t{static_cast<uint32_t>(value.i32())};
}

double detail::float_in(const Value& value) {
  return value.kind() == ValueKind::f32 ? value.f32() : value.f64();
}

// As in C, an int may be given with or without a sign.
Value detail::integer_as(int64_t number, const ValueType& type) {
  if (type == ValueType::i32 &&
      (std::in_range<int32_t>(number) || std::in_range<uint32_t>(number))) {
    return Value{static_cast<int32_t>(number)};
  }
  if (type == ValueType::i64) {
    return Value{number};
  }
  if (type == ValueType::f32 || type == ValueType::f64) {
    return type == ValueType::f32 ? Value{static_cast<float>(number)}
                                  : Value{static_cast<double>(number)};
  }
  throw UsageError{fmt::format("{} does not fit a parameter of type {}", number, to_string(type))};
}

}  // namespace backstop
