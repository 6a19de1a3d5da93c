// Cryptographic hashes. Modules are untrusted, so no two inputs may be made to give the same one.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "runtime/module/module.h"

namespace backstop::tiering {

inline constexpr size_t digest_size = 32;
using Digest = std::array<uint8_t, digest_size>;

// The bytes of a vector, a string or an array, whose elements have no padding.
rt::Bytes bytes_of(const auto& elements) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span{elements});
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
}

// It matters where each part ends.
Digest digest_of(std::initializer_list<rt::Bytes> parts);

// Another function than that, which uses all cores.
Digest digest_of_large(rt::Bytes bytes);

// Tells the program or library that holds this code from any other. Empty if its linker left none.
rt::Bytes build_id();

}  // namespace backstop::tiering
