// What a module imports and exports.
#include <memory>

#include "api/c/reference.h"
#include "api/c/types.h"

struct wasm_importtype_t {
  backstop::c::Bytes module;
  backstop::c::Bytes name;
  wasm_externtype_t type;
};

struct wasm_exporttype_t {
  backstop::c::Bytes name;
  wasm_externtype_t type;
};

namespace backstop::c {
namespace {

wasm_importtype_t* new_import(std::string_view module, std::string_view name,
                              const ExternType& type) {
  return new wasm_importtype_t{copy_bytes(module), copy_bytes(name), wasm_externtype_t{type}};
}

wasm_exporttype_t* new_export(std::string_view name, const ExternType& type) {
  return new wasm_exporttype_t{copy_bytes(name), wasm_externtype_t{type}};
}

}  // namespace

extern "C" {

wasm_importtype_t* wasm_importtype_new(wasm_name_t* module, wasm_name_t* name,
                                       wasm_externtype_t* type) {
  const Bytes taken_module = Bytes::take(module);
  const Bytes taken_name = Bytes::take(name);
  const std::unique_ptr<wasm_externtype_t> taken_type{type};
  return guarded([&] {
    return new_import(text_of(taken_module.get()), text_of(taken_name.get()),
                      any_type_at(type).type);
  });
}

wasm_importtype_t* wasm_importtype_copy(const wasm_importtype_t* import_type) {
  return guarded([&] {
    const auto& [module, name, type] = required(import_type, "import");
    return new_import(text_of(module.get()), text_of(name.get()), type.type);
  });
}

void wasm_importtype_delete(wasm_importtype_t* import_type) {
  delete import_type;
}

const wasm_name_t* wasm_importtype_module(const wasm_importtype_t* import_type) {
  return guarded([&] { return required(import_type, "import").module.get(); });
}

const wasm_name_t* wasm_importtype_name(const wasm_importtype_t* import_type) {
  return guarded([&] { return required(import_type, "import").name.get(); });
}

const wasm_externtype_t* wasm_importtype_type(const wasm_importtype_t* import_type) {
  return guarded([&] { return &required(import_type, "import").type; });
}

wasm_exporttype_t* wasm_exporttype_new(wasm_name_t* name, wasm_externtype_t* type) {
  const Bytes taken_name = Bytes::take(name);
  const std::unique_ptr<wasm_externtype_t> taken_type{type};
  return guarded([&] { return new_export(text_of(taken_name.get()), any_type_at(type).type); });
}

wasm_exporttype_t* wasm_exporttype_copy(const wasm_exporttype_t* export_type) {
  return guarded([&] {
    const auto& [name, type] = required(export_type, "export");
    return new_export(text_of(name.get()), type.type);
  });
}

void wasm_exporttype_delete(wasm_exporttype_t* export_type) {
  delete export_type;
}

const wasm_name_t* wasm_exporttype_name(const wasm_exporttype_t* export_type) {
  return guarded([&] { return required(export_type, "export").name.get(); });
}

const wasm_externtype_t* wasm_exporttype_type(const wasm_exporttype_t* export_type) {
  return guarded([&] { return &required(export_type, "export").type; });
}

void wasm_module_imports(const wasm_module_t* module, wasm_importtype_vec_t* out) {
  deliver(out, [&] {
    return vector_from<wasm_importtype_vec_t>(module_at(module).imports(), [](const Import& each) {
      return new_import(each.module, each.name, each.type);
    });
  });
}

void wasm_module_exports(const wasm_module_t* module, wasm_exporttype_vec_t* out) {
  deliver(out, [&] {
    return vector_from<wasm_exporttype_vec_t>(module_at(module).exports(), [](const Export& each) {
      return new_export(each.name, each.type);
    });
  });
}

}  // extern "C"

}  // namespace backstop::c
