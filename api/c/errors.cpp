#include "api/c/errors.h"

#include <backstop/error.h>
#include <fmt/core.h>

#include <array>
#include <exception>
#include <new>

namespace backstop::c {
namespace {

constexpr size_t longest_error = 4095;

// No std::string: a thread-local with a destructor would keep the library from being unloaded.
constinit thread_local std::array<char, longest_error + 1> last_error{};

bool continues_character(char byte) {
  constexpr unsigned top_bits = 0xc0;
  constexpr unsigned continuation = 0x80;
  return (static_cast<unsigned char>(byte) & top_bits) == continuation;
}

}  // namespace

void record_error(std::string_view message) noexcept {
  constexpr std::string_view ellipsis = "...";
  size_t size = message.copy(last_error.data(), longest_error);
  if (size < message.size()) {
    size -= ellipsis.size();
    while (size > 0 && continues_character(message[size])) {
      --size;
    }
    size += ellipsis.copy(&last_error[size], ellipsis.size());
  }
  last_error[size] = '\0';
}

void record_current_error() noexcept {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    record_error("out of memory");
  } catch (const std::exception& error) {
    record_error(error.what());
  } catch (...) {
    record_error("a C++ exception that is not a std::exception");
  }
}

void refuse_null(std::string_view noun) {
  throw UsageError{fmt::format("the {} is NULL", noun)};
}

void refuse_kind(std::string_view expected, std::string_view given) {
  throw UsageError{fmt::format("expected {}, but got {}", expected, given)};
}

void refuse_number(std::string_view noun, int number) {
  throw UsageError{fmt::format("{} is no {}", number, noun)};
}

extern "C" {

const char* backstop_last_error(void) {
  return last_error.data();
}

void backstop_clear_error(void) {
  record_error("");
}

}  // extern "C"

}  // namespace backstop::c
