// Globals, tables and memories.
#include <fmt/core.h>

#include <optional>

#include "api/c/types.h"
#include "api/c/values.h"

namespace backstop::c {
namespace {

void require_growth(std::optional<uint64_t> size_before, std::string_view noun) {
  if (!size_before) {
    throw ResourceError{fmt::format(
        "the {} cannot grow so far: its maximum, the store's limit or the system forbids it",
        noun)};
  }
}

byte_t* as_bytes(std::span<uint8_t> bytes) {
  return reinterpret_cast<byte_t*>(bytes.data());
}

}  // namespace

extern "C" {

wasm_global_t* wasm_global_new(wasm_store_t* store, const wasm_globaltype_t* type,
                               const wasm_val_t* value) {
  return guarded([&] {
    const SharedStore record = record_of(store);
    const GlobalType wanted = type_at<GlobalType>(type);
    const Value initial = import_value(record, required(value, "value"), wanted.value);
    return publish<wasm_global_t>(record, Global{record->store(), wanted, initial});
  });
}

wasm_globaltype_t* wasm_global_type(const wasm_global_t* global) {
  return guarded([&] { return publish_type<wasm_globaltype_t>(object_at<Global>(global).type()); });
}

void wasm_global_get(const wasm_global_t* global, wasm_val_t* out) {
  guarded([&] {
    required(out, "value to be filled") = {};
    const auto [store, object] = unpack<Global>(global);
    *out = export_value(store, object.get(), object.type().value);
  });
}

void wasm_global_set(wasm_global_t* global, const wasm_val_t* value) {
  guarded([&] {
    const auto [store, object] = unpack<Global>(global);
    object.set(import_value(store, required(value, "value"), object.type().value));
  });
}

wasm_table_t* wasm_table_new(wasm_store_t* store, const wasm_tabletype_t* type,
                             wasm_ref_t* element) {
  return guarded([&] {
    const SharedStore record = record_of(store);
    const TableType wanted = type_at<TableType>(type);
    const Ref initial = import_ref(record, element, wanted.element);
    return publish<wasm_table_t>(record, Table{record->store(), wanted, initial});
  });
}

wasm_tabletype_t* wasm_table_type(const wasm_table_t* table) {
  return guarded([&] { return publish_type<wasm_tabletype_t>(object_at<Table>(table).type()); });
}

wasm_table_size_t wasm_table_size(const wasm_table_t* table) {
  return guarded([&] { return saturate(object_at<Table>(table).size()); });
}

wasm_ref_t* wasm_table_get(const wasm_table_t* table, wasm_table_size_t index) {
  return guarded([&] {
    const auto [store, object] = unpack<Table>(table);
    return export_ref(store, object.get(index));
  });
}

bool wasm_table_set(wasm_table_t* table, wasm_table_size_t index, wasm_ref_t* element) {
  return succeeds([&] {
    const auto [store, object] = unpack<Table>(table);
    object.set(index, import_ref(store, element, object.type().element));
  });
}

bool wasm_table_grow(wasm_table_t* table, wasm_table_size_t count, wasm_ref_t* element) {
  return succeeds([&] {
    const auto [store, object] = unpack<Table>(table);
    require_growth(object.grow(count, import_ref(store, element, object.type().element)), "table");
  });
}

wasm_memory_t* wasm_memory_new(wasm_store_t* store, const wasm_memorytype_t* type) {
  return guarded([&] {
    const SharedStore record = record_of(store);
    return publish<wasm_memory_t>(record, Memory{record->store(), type_at<MemoryType>(type)});
  });
}

wasm_memorytype_t* wasm_memory_type(const wasm_memory_t* memory) {
  return guarded([&] { return publish_type<wasm_memorytype_t>(object_at<Memory>(memory).type()); });
}

wasm_memory_pages_t wasm_memory_size(const wasm_memory_t* memory) {
  return guarded([&] { return saturate(object_at<Memory>(memory).pages()); });
}

bool wasm_memory_grow(wasm_memory_t* memory, wasm_memory_pages_t pages) {
  return succeeds([&] { require_growth(object_at<Memory>(memory).grow(pages), "memory"); });
}

byte_t* wasm_memory_data(wasm_memory_t* memory) {
  return guarded([&] { return as_bytes(object_at<Memory>(memory).bytes()); });
}

size_t wasm_memory_data_size(const wasm_memory_t* memory) {
  return guarded([&] { return object_at<Memory>(memory).bytes().size(); });
}

byte_t* backstop_memory_range(const wasm_memory_t* memory, uint64_t address, uint64_t size) {
  return guarded([&] { return as_bytes(object_at<Memory>(memory).bytes(address, size)); });
}

}  // extern "C"

}  // namespace backstop::c
