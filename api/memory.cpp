#include <backstop/memory.h>

#include "api/store_state.h"
#include "api/text/text_format.h"
#include "api/type_conversion.h"

namespace backstop {

using detail::open;

namespace {

// An int32_t of 2 GiB or more has been sign-extended on its way here.
uint64_t as_given(const detail::Handle& memory, uint64_t number) {
  const auto signed_number = static_cast<int64_t>(number);
  const bool is_extended =
      signed_number < 0 && signed_number >= INT32_MIN &&
      open<rt::MemoryInstance>(memory).object.type.address_type == rt::i32_type;
  return is_extended ? static_cast<uint32_t>(number) : number;
}

}  // namespace

Memory::Memory(Store& store, const MemoryType& type) {
  detail::StoreState& state = detail::state_of(store);
  const detail::Turn turn{state.id()};
  *this = state.wrap<Memory>(
      detail::acquire([&] { return &state.runtime().add_memory(detail::to_runtime(type)); }));
}

MemoryType Memory::type() const {
  MemoryType type = detail::to_public(open<rt::MemoryInstance>(handle_).object.type);
  type.min = pages();
  return type;
}

std::optional<uint64_t> Memory::grow(uint64_t pages) const {
  const auto [state, memory] = open<rt::MemoryInstance>(handle_);
  const detail::Turn turn{state.id()};
  return state.runtime().grow(memory, pages);
}

std::span<uint8_t> Memory::bytes() const {
  const rt::MemoryInstance& memory = open<rt::MemoryInstance>(handle_).object;
  return {memory.base, memory.size.load()};
}

std::optional<std::span<uint8_t>> Memory::try_bytes(uint64_t address, uint64_t size) const {
  address = as_given(handle_, address);
  size = as_given(handle_, size);
  const std::span<uint8_t> all = bytes();
  if (address > all.size() || size > all.size() - address) {
    return std::nullopt;
  }
  return all.subspan(address, size);
}

std::span<uint8_t> Memory::bytes(uint64_t address, uint64_t size) const {
  const auto view = try_bytes(address, size);
  if (!view) {
    throw Trap{TrapKind::memory_out_of_bounds};
  }
  return *view;
}

std::string_view Memory::string(uint64_t address, uint64_t size) const {
  return detail::as_text(bytes(address, size));
}

std::string_view Memory::c_string(uint64_t address) const {
  address = as_given(handle_, address);
  const std::string_view all = detail::as_text(bytes());
  const size_t end = all.find('\0', address);
  if (end == std::string_view::npos) {
    throw Trap{TrapKind::memory_out_of_bounds};
  }
  return all.substr(address, end - address);
}

}  // namespace backstop
