// One call from a guest: its process, and checked access to its memory.
//
// Every access fails with EFAULT if it is out of bounds. Views last until the guest next runs.
// Another thread may write to that memory at any time, so text is copied before it is checked.
// The width of pointers and sizes is a property of the call, and structures are read and written
// field by field with C's alignment, so one description serves wasm32 and wasm64.
#pragma once

#include <backstop/caller.h>

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "wasi/guest/error_numbers.h"
#include "wasi/guest/process.h"

namespace backstop::wasi {

static_assert(std::endian::native == std::endian::little, "fields are copied as they are");

/// The size in bytes of a guest's pointer, size_t and long.
enum class Width : uint8_t { bits32 = 4, bits64 = 8 };

/// An address in the guest's memory.
enum class Pointer : uint64_t { null };
/// A guest's size_t.
enum class Size : uint64_t {};

constexpr Pointer operator+(Pointer pointer, uint64_t offset) {
  return Pointer{static_cast<uint64_t>(pointer) + offset};
}

/// A type that is as wide as the guest's pointers.
template <typename T>
concept Word = std::same_as<T, Pointer> || std::same_as<T, Size>;

template <typename T>
concept Scalar = std::integral<T> || std::is_enum_v<T>;

template <Scalar T>
constexpr size_t guest_size(Width width) {
  return Word<T> ? static_cast<size_t>(width) : sizeof(T);
}

class Call : public Waiter {
 public:
  using State = Process;

  Call(Process& process, Caller& caller, Width width)
      : Waiter(process.lock()), process_(process), caller_(caller), width_(width) {}

  /// These two take the process's lock, for the rest of the call.
  [[nodiscard]] Process& process() const {
    hold_lock();
    return process_;
  }
  [[nodiscard]] DescriptorTable& descriptors() const { return process().descriptors(); }
  [[nodiscard]] Caller& caller() const { return caller_; }
  [[nodiscard]] Width width() const { return width_; }

  /// What a call that has failed so returns to the guest.
  [[nodiscard]] virtual int32_t result_of(CallError failure) const { return guest_errno(failure); }

  [[nodiscard]] std::span<char> bytes(Pointer address, Size size) const;
  /// The bytes of `count` elements.
  [[nodiscard]] std::span<char> array(Pointer address, Size count, size_t element_size) const;
  /// A copy, of no more than its first 64 KiB.
  [[nodiscard]] std::string c_string(Pointer address) const;
  [[nodiscard]] Size length_of(Pointer text) const;

  void write(Pointer address, std::string_view data) const;

  template <Scalar T>
  [[nodiscard]] T load(Pointer address) const {
    T value{};
    const std::span<char> source = bytes(address, Size{guest_size<T>(width_)});
    std::memcpy(&value, source.data(), source.size());
    return value;
  }

  template <Scalar T>
  void store(Pointer address, T value) const {
    const std::span<char> target = bytes(address, Size{guest_size<T>(width_)});
    std::memcpy(target.data(), &value, target.size());
  }

 private:
  [[nodiscard]] bool is_interrupted() const override;
  int interruption_descriptor() override;
  void nap_until(Deadline deadline) override;
  std::function<void()> alarm() override;

  Process& process_;
  Caller& caller_;
  Width width_;
};

constexpr size_t align_up(size_t offset, size_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

/// Reads the fields of a structure, or of an array of them, in order.
class RecordReader {
 public:
  RecordReader(const Call& call, Pointer address) : call_(&call), address_(address) {}

  template <Scalar T>
  T next() {
    const size_t size = guest_size<T>(call_->width());
    offset_ = align_up(offset_, size) + size;
    // The whole of it so far, so that an address near the top cannot wrap around.
    static_cast<void>(call_->bytes(address_, Size{offset_}));
    return call_->load<T>(address_ + (offset_ - size));
  }

 private:
  const Call* call_;
  Pointer address_;
  size_t offset_ = 0;
};

/// Builds a structure, or an array of them, from its fields in order. Padding is zero.
class RecordWriter {
 public:
  explicit RecordWriter(const Call& call) : call_(&call) {}

  template <Scalar T>
  RecordWriter& add(std::type_identity_t<T> value) {
    const size_t size = guest_size<T>(call_->width());
    pad_to(size);
    return add_bytes({reinterpret_cast<const char*>(&value), size});
  }

  RecordWriter& add_bytes(std::string_view data) {
    bytes_ += data;
    return *this;
  }

  /// Pads to a multiple of `alignment`.
  RecordWriter& pad_to(size_t alignment) {
    bytes_.resize(align_up(bytes_.size(), alignment));
    return *this;
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  void write_to(Pointer address) const { call_->write(address, bytes_); }

 private:
  const Call* call_;
  std::string bytes_;
};

}  // namespace backstop::wasi
