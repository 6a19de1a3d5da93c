// The references of wasm.h: a function, a module, a trap and the rest are all one struct (casts.h).
//
// A reference is immutable, and a copy of it leads to the same object. It does not keep its store
// open, so each use goes through the checks of the C++ handle that it holds.
#pragma once

#include <backstop/backstop.h>

#include <memory>
#include <span>
#include <variant>

#include "api/c/store.h"

namespace backstop::c {

// The host value behind a wasm_foreign_t. Its info is finalized when the collector frees it.
struct ForeignValue {
  std::shared_ptr<HostInfo> info = std::make_shared<HostInfo>();
};

struct Foreign {
  Ref ref;

  bool operator==(const Foreign&) const = default;
};

// A module and a failure belong to no store, so each owns its host info, which is its identity.
struct LoadedModule {
  Module module;
  Engine engine;
  // The module owns these bytes. They are empty if it has read them from a file itself.
  std::span<const uint8_t> binary;
  std::shared_ptr<HostInfo> info = std::make_shared<HostInfo>();

  bool operator==(const LoadedModule& other) const { return info == other.info; }
};

struct Failed {
  Failure failure;
  // An exception does belong to a store. It has a `box` there, and no `info` of its own.
  Ref box;
  std::shared_ptr<HostInfo> info;

  bool operator==(const Failed& other) const { return box == other.box && info == other.info; }
};

// It begins as Extern does. A Ref is a struct, an array or an i31.
using Object =
    std::variant<Func, Table, Memory, Global, AnyTag, Instance, LoadedModule, Failed, Foreign, Ref>;

}  // namespace backstop::c

struct wasm_ref_t {
  // Null for a module, and for a failure that has no store.
  backstop::c::SharedStore store;
  backstop::c::Object object;
};

namespace backstop::c {

// What a handle leads to. The copies stay valid if a callback deletes the handle during a call.
template <typename Kind>
struct InStore {
  SharedStore store;
  Kind object;
};

// These throw UsageError if `handle` is null or of another kind.
const wasm_ref_t& reference_at(const void* handle, std::string_view noun = "reference");
template <typename Kind>
const Kind& object_at(const void* handle);
Extern extern_at(const void* handle);

template <typename Kind>
InStore<Kind> unpack(const void* handle) {
  const Kind& object = object_at<Kind>(handle);
  return {reference_at(handle).store, object};
}

inline const Module& module_at(const wasm_module_t* module) {
  return object_at<LoadedModule>(module).module;
}

wasm_ref_t* new_reference(const SharedStore& store, const Object& object);

template <typename Handle>
Handle* publish(const SharedStore& store, const Object& object) {
  return reinterpret_cast<Handle*>(new_reference(store, object));
}

wasm_extern_t* publish_extern(const SharedStore& store, const Extern& external);

// For a message: "a function".
std::string_view describe_kind(const Object& object);

}  // namespace backstop::c
