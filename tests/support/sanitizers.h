// Which sanitizer the tests were compiled with. g++ and Clang say so in different ways.
#pragma once

#ifdef __has_feature
#define BACKSTOP_HAS_FEATURE(feature) __has_feature(feature)
#else
#define BACKSTOP_HAS_FEATURE(feature) 0
#endif

namespace backstop::test {

#if defined(__SANITIZE_ADDRESS__) || BACKSTOP_HAS_FEATURE(address_sanitizer)
inline constexpr bool has_address_sanitizer = true;
#else
inline constexpr bool has_address_sanitizer = false;
#endif

#if defined(__SANITIZE_THREAD__) || BACKSTOP_HAS_FEATURE(thread_sanitizer)
inline constexpr bool has_thread_sanitizer = true;
#else
inline constexpr bool has_thread_sanitizer = false;
#endif

inline constexpr bool is_sanitized = has_address_sanitizer || has_thread_sanitizer;

}  // namespace backstop::test
