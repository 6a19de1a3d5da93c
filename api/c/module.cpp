// Making modules, and passing them on.
#include <vector>

#include "api/c/reference.h"
#include "api/c/vectors.h"
#include "api/text/text_format.h"

struct wasm_shared_module_t {
  backstop::c::LoadedModule source;
};

namespace backstop::c {
namespace {

LoadedModule load(const Engine& engine, std::vector<uint8_t> binary) {
  // The module takes the vector, whose bytes stay where they are.
  const std::span<const uint8_t> bytes = binary;
  return {Module::from_bytes(engine, std::move(binary)), engine, bytes};
}

LoadedModule load(const wasm_store_t* store, const wasm_byte_vec_t* binary) {
  const std::string_view bytes = text_of(&required(binary, "binary"));
  return load(store_at(store).engine(), {bytes.begin(), bytes.end()});
}

LoadedModule load_text(const Engine& engine, std::string_view text) {
  try {
    return load(engine, detail::assemble(text));
  } catch (const InvalidModule&) {
    Module::from_text(engine, text);  // It fails too, and says on which line.
    throw;
  }
}

std::span<const uint8_t> binary_of(const LoadedModule& module) {
  if (module.binary.empty()) {
    throw UsageError{"the module was loaded by its path: load that again instead"};
  }
  return module.binary;
}

// Copies of an engine share its options.
bool is_same_engine(const Engine& first, const Engine& second) {
  return &first.options() == &second.options();
}

LoadedModule obtain(const Engine& engine, const LoadedModule& source) {
  if (is_same_engine(engine, source.engine)) {
    return {source.module, engine, source.binary};
  }
  const std::span<const uint8_t> binary = binary_of(source);
  return load(engine, {binary.begin(), binary.end()});
}

}  // namespace

extern "C" {

wasm_module_t* wasm_module_new(wasm_store_t* store, const wasm_byte_vec_t* binary) {
  return guarded([&] { return publish<wasm_module_t>(nullptr, load(store, binary)); });
}

bool wasm_module_validate(wasm_store_t* store, const wasm_byte_vec_t* binary) {
  return succeeds([&] { load(store, binary); });
}

wasm_module_t* backstop_module_from_text(wasm_store_t* store, const char* text, size_t size) {
  return guarded([&] {
    const std::string_view source = required_text(text, size, "text");
    return publish<wasm_module_t>(nullptr, load_text(store_at(store).engine(), source));
  });
}

bool backstop_assemble(const char* text, size_t size, wasm_byte_vec_t* out) {
  return deliver(out,
                 [&] { return copy_bytes(detail::assemble(required_text(text, size, "text"))); });
}

void wasm_module_serialize(const wasm_module_t* module, wasm_byte_vec_t* out) {
  deliver(out, [&] { return copy_bytes(binary_of(object_at<LoadedModule>(module))); });
}

wasm_module_t* wasm_module_deserialize(wasm_store_t* store, const wasm_byte_vec_t* serialized) {
  return wasm_module_new(store, serialized);
}

wasm_shared_module_t* wasm_module_share(const wasm_module_t* module) {
  return guarded([&] {
    // Host info is not for several threads, so each holder gets its own.
    const auto& source = object_at<LoadedModule>(module);
    return new wasm_shared_module_t{obtain(source.engine, source)};
  });
}

wasm_module_t* wasm_module_obtain(wasm_store_t* store, const wasm_shared_module_t* shared) {
  return guarded([&] {
    const LoadedModule& source = required(shared, "shared module").source;
    return publish<wasm_module_t>(nullptr, obtain(store_at(store).engine(), source));
  });
}

void wasm_shared_module_delete(wasm_shared_module_t* shared) {
  delete shared;
}

}  // extern "C"

}  // namespace backstop::c
