// What the heap, fibers and shared memories need of the sanitizers.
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
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* begin, size_t size);
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom,
                                                  size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_bottom,
                                                   size_t* old_size);
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_destroy_fiber(void* fiber);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
[[gnu::weak]] void __lsan_register_root_region(const void* begin, size_t size);
[[gnu::weak]] void __lsan_unregister_root_region(const void* begin, size_t size);
[[gnu::weak]] void AnnotateBenignRaceSized(const char* file, int line, const volatile void* begin,
                                           size_t size, const char* description);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
