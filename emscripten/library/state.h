// What the copies of a Library share. The host functions that it makes keep it, so it lasts as long
// as its store.
#pragma once

#include <backstop/library.h>
#include <backstop/snapshot.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "emscripten/program/guest_memory.h"

namespace backstop::emscripten {
struct System;
}

namespace backstop::detail {

// The host's functions are made anew in each store.
struct LibraryImage {
  Module module;
  LibraryImports imports;
  std::map<Address, CFunction> callbacks;
  std::map<std::string, std::string> files;
  Snapshot instance;
};

class LibraryState : public std::enable_shared_from_this<LibraryState> {
 public:
  LibraryState(Store& store, const Module& module, LibraryImports imports);

  // Without an image, it runs the constructors.
  void link(WasiOptions options, const LibraryImage* image);
  std::shared_ptr<const LibraryImage> take_image();

  // These throw UsageError if the store is gone, or the instance is not there yet.
  const Instance& instance() const;
  const Emscripten& host() const;
  emscripten::GuestMemory memory() const;
  // Throws UsageError for a module from another toolchain.
  emscripten::System& system() const;

  // Nothing unless the module exports malloc and free.
  std::optional<GuestBuffer> try_allocate(uint64_t size);
  GuestBuffer allocate(uint64_t size);
  void free(Address address) const;

  Address add_callback(CFunction function);

 private:
  Func make_func(const CFunction& function);
  void set_entries_of_callbacks(const std::map<Address, Ref>& entries) const;

  Store& store_;
  Module module_;
  LibraryImports imports_;
  std::map<Address, CFunction> callbacks_;
  std::optional<Emscripten> host_;
  std::optional<Instance> instance_;
  std::optional<Func> malloc_;
  std::optional<Func> free_;
};

// `number` as a parameter or result of that type. Throws UsageError.
Value integer_as(int64_t number, const ValueType& type);

}  // namespace backstop::detail
