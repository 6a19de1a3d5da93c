// What the heap needs of AddressSanitizer and LeakSanitizer, and a shared memory of
// ThreadSanitizer.
//
// Each function is null unless the program has the sanitizer. That is decided by the embedder's
// link, which need not agree with how this library was compiled.
#pragma once

#include <cstddef>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the sanitizers' names.
extern "C" {
[[gnu::weak]] void* __asan_get_current_fake_stack();
[[gnu::weak]] void* __asan_addr_is_in_fake_stack(void* fake_stack, void* address, void** begin,
                                                 void** end);
[[gnu::weak]] void __lsan_register_root_region(const void* begin, size_t size);
[[gnu::weak]] void __lsan_unregister_root_region(const void* begin, size_t size);
[[gnu::weak]] void AnnotateBenignRaceSized(const char* file, int line, const volatile void* begin,
                                           size_t size, const char* description);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
