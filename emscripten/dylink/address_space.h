// Where the modules of a dynamically linked guest lie in its memory.
//
// Up to the 4.0 releases the main module is relocatable too, and its script says where it goes:
//
//   | data of the main module | stack | data of the libraries that it needs | heap
//
// Later main modules are linked to fixed addresses. A library that is opened at run time is placed
// in memory from malloc.
#pragma once

#include <backstop/instance.h>

#include <cstdint>

#include "emscripten/dylink/section.h"
#include "emscripten/program/program.h"

namespace backstop::emscripten {

class AddressSpace {
 public:
  AddressSpace(const Program& program, const DylinkSection& main);

  bool is_relocatable() const { return is_relocatable_; }
  uint64_t memory_base() const { return memory_base_; }
  uint64_t table_base() const { return is_relocatable_ ? 1 : 0; }
  uint64_t stack_low() const { return stack_low_; }
  uint64_t stack_high() const { return stack_high_; }
  uint64_t heap_base() const { return heap_base_; }

  // From now on the heap belongs to the guest.
  void begin_heap() { has_heap_begun_ = true; }
  // Zeroed room for a library's data. Throws ResourceError.
  uint64_t allocate(const Instance& main, const DylinkSection& library);

 private:
  uint64_t take_before_heap(const Instance& main, uint64_t size);

  bool is_relocatable_;
  uint64_t memory_base_ = 0;
  uint64_t stack_low_ = 0;
  uint64_t stack_high_ = 0;
  uint64_t heap_base_ = 0;
  bool has_heap_begun_ = false;
};

}  // namespace backstop::emscripten
