// How a function of the C API fails. No C++ exception leaves one: each runs its body through
// `guarded`, `succeeds` or `trapping` (trap.h), which keep the message for backstop_last_error.
#pragma once

#include <backstop/c_api.h>

#include <string_view>

namespace backstop::c {

void record_error(std::string_view message) noexcept;

// Call it in a `catch` block.
void record_current_error() noexcept;

// What `action` returns, or else zero.
template <typename Action>
auto guarded(const Action& action) noexcept {
  using Returned = decltype(action());
  try {
    return action();
  } catch (...) {
    record_current_error();
    return Returned();
  }
}

template <typename Action>
bool succeeds(const Action& action) noexcept {
  return guarded([&] {
    action();
    return true;
  });
}

// The kind that `action` returns, as a number, or else BACKSTOP_NO_KIND.
template <typename Action>
uint8_t guarded_kind(const Action& action) noexcept {
  uint8_t kind = BACKSTOP_NO_KIND;
  guarded([&] { kind = static_cast<uint8_t>(action()); });
  return kind;
}

// These throw UsageError. `noun` names the argument.
[[noreturn]] void refuse_null(std::string_view noun);
[[noreturn]] void refuse_kind(std::string_view expected, std::string_view given);
[[noreturn]] void refuse_number(std::string_view noun, int number);

template <typename T>
T& required(T* pointer, std::string_view noun) {
  if (pointer == nullptr) {
    refuse_null(noun);
  }
  return *pointer;
}

inline std::string_view required_text(const char* text, std::string_view noun) {
  return &required(text, noun);
}

inline std::string_view required_text(const char* text, size_t size, std::string_view noun) {
  return size == 0 ? std::string_view{} : std::string_view{&required(text, noun), size};
}

}  // namespace backstop::c
