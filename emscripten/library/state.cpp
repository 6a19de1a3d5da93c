#include "emscripten/library/state.h"

#include <fmt/format.h>

#include <algorithm>

#include "emscripten/library/files.h"
#include "emscripten/program/guest.h"
#include "emscripten/threads/worker.h"
#include "runtime/module/module_editor.h"

namespace backstop::detail {
namespace {

using emscripten::find_function;

// Callbacks go at the end of the table, which a linker gives no room unless it is asked to.
Module with_growing_table(const Module& module) {
  return internal::derive(module, "growing table", [](const rt::Module& original) {
    constexpr rt::TableIndex functions{0};
    if (original.tables.empty() || original.tables[functions].is_imported ||
        !original.tables[functions].type.size.maximum) {
      return std::optional<rt::Module>{};
    }
    rt::ModuleEditor editor{original};
    editor.let_grow(functions);
    return std::optional{std::move(editor).finish()};
  });
}

FuncType type_of(const rt::Module& module, std::string_view signature) {
  const auto type_for = [](char letter) {
    constexpr std::string_view letters = "ijfd";
    constexpr std::array types{ValueType::i32, ValueType::i64, ValueType::f32, ValueType::f64};
    return types.at(letters.find(letter));
  };
  const std::string letters = emscripten::with_pointers(module, signature);
  FuncType type;
  std::ranges::transform(letters.substr(1), std::back_inserter(type.params), type_for);
  if (letters.front() != 'v') {
    type.results.push_back(type_for(letters.front()));
  }
  return type;
}

}  // namespace

LibraryState::LibraryState(Store& store, const Module& module, LibraryImports imports)
    : store_(store), module_(with_growing_table(module)), imports_(std::move(imports)) {}

void LibraryState::link(WasiOptions options, const LibraryImage* image) {
  Linker linker{store_};
  host_ = add_emscripten(linker, module_, std::move(options));
  for (const auto& [name, function] : imports_.functions_) {
    linker.define(emscripten::env_module, name, make_func(function));
  }
  instance_ = image != nullptr ? linker.restore(image->instance) : linker.instantiate(module_);
  malloc_ = find_function(*instance_, {"malloc"}, "pp");
  free_ = find_function(*instance_, {"free"}, "vp");
  if (image == nullptr) {
    host_->initialize(*instance_);
    return;
  }
  callbacks_ = image->callbacks;
  for (const auto& [pointer, function] : callbacks_) {
    emscripten::table_of(*instance_).set(rt::raw(pointer), make_func(function));
  }
  for (const auto& [path, contents] : image->files) {
    emscripten::write_guest_file(system(), path, contents);
  }
}

void LibraryState::set_entries_of_callbacks(const std::map<Address, Ref>& entries) const {
  for (const auto& [pointer, function] : callbacks_) {
    const auto entry = entries.find(pointer);
    emscripten::table_of(instance())
        .set(rt::raw(pointer), entry == entries.end() ? Ref{} : entry->second);
  }
}

std::shared_ptr<const LibraryImage> LibraryState::take_image() {
  if (host().worker_ && host().worker_->loader()) {
    throw UsageError{"a library that is linked dynamically cannot have a snapshot"};
  }
  std::map<Address, Ref> entries;
  for (const auto& [pointer, function] : callbacks_) {
    entries.emplace(pointer, emscripten::table_of(instance()).get(rt::raw(pointer)));
  }
  // A snapshot cannot hold a function of this store.
  set_entries_of_callbacks({});
  const Result<Snapshot> snapshot = attempt([this] { return Snapshot{instance()}; });
  set_entries_of_callbacks(entries);
  return std::make_shared<const LibraryImage>(LibraryImage{
      module_, imports_, callbacks_,
      host().worker_ ? emscripten::files_in_memory(system()) : std::map<std::string, std::string>{},
      snapshot.value()});
}

const Instance& LibraryState::instance() const {
  if (!instance_) {
    throw UsageError{"the library is not instantiated yet"};
  }
  if (!internal::is_alive(*instance_)) {
    throw UsageError{"the library's store is gone"};
  }
  return *instance_;
}

const Emscripten& LibraryState::host() const {
  instance();
  return *host_;  // NOLINT(bugprone-unchecked-optional-access): it comes before the instance.
}

emscripten::GuestMemory LibraryState::memory() const {
  if (emscripten::module_of(instance()).memories.empty()) {
    throw UsageError{"the library has no memory"};
  }
  return emscripten::memory_of(instance());
}

emscripten::System& LibraryState::system() const {
  if (!host().worker_) {
    throw UsageError{"only a library from Emscripten has files in memory; grant it a directory"};
  }
  return *host().worker_->thread()->system;
}

std::optional<GuestBuffer> LibraryState::try_allocate(uint64_t size) {
  const emscripten::GuestMemory heap = memory();
  if (!malloc_ || !free_) {
    return std::nullopt;
  }
  const Value wanted = heap.to_value(std::max<uint64_t>(size, 1));
  const uint64_t address =
      heap.from_value(wanted) < size ? 0 : heap.from_value(malloc_->call({wanted}).front());
  if (address == 0) {
    throw ResourceError{fmt::format("the library's malloc has no room for {} bytes", size)};
  }
  return GuestBuffer{shared_from_this(), Address{address}, size};
}

GuestBuffer LibraryState::allocate(uint64_t size) {
  std::optional<GuestBuffer> buffer = try_allocate(size);
  if (!buffer) {
    throw UsageError{
        "the library does not export malloc and free; add _malloc and _free to "
        "-sEXPORTED_FUNCTIONS"};
  }
  return std::move(*buffer);
}

void LibraryState::free(Address address) const {
  if (!free_) {
    throw UsageError{"the library does not export free; add _free to -sEXPORTED_FUNCTIONS"};
  }
  free_->call({memory().to_value(rt::raw(address))});
}

Func LibraryState::make_func(const CFunction& function) {
  const auto serve = [library = Library{shared_from_this()}, body = function.body](
                         Caller& /*caller*/, std::span<const Value> arguments,
                         std::span<Value> results) {
    // The callable may assign to it.
    Library own = library;
    const Value result = body(own, arguments);
    if (!results.empty()) {
      const bool is_narrow = results.front().kind() == ValueKind::i32;
      results.front() = is_narrow ? Value{static_cast<int32_t>(result.i64())} : result;
    }
    return Result<>{};
  };
  return Func{store_, type_of(internal::runtime_of(module_), function.signature), serve};
}

Address LibraryState::add_callback(CFunction function) {
  if (!emscripten::has_function_table(emscripten::module_of(instance()))) {
    throw UsageError{"the library has no table, so it calls no function pointer"};
  }
  const std::optional<uint64_t> index =
      emscripten::table_of(instance()).grow(1, make_func(function));
  if (!index) {
    throw ResourceError{"the library's table has no room for another callback"};
  }
  callbacks_.emplace(Address{*index}, std::move(function));
  return Address{*index};
}

}  // namespace backstop::detail
