#include "emscripten/dylink/loader.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "emscripten/dylink/search.h"
#include "emscripten/program/guest.h"
#include "emscripten/program/stack_pointer.h"
#include "emscripten/system/lifecycle.h"

namespace backstop::emscripten {
namespace {

// It also bounds how deep `load` recurses.
constexpr size_t max_libraries = 1024;

std::string path_of(const Program& program) {
  return program.script() != nullptr ? program.script()->path() : program.module().path();
}

// With -sAUTOLOAD_DYLIBS=0 the script has its loader, but does not give it the module's list.
bool loads_needed_libraries(const Program& program) {
  const Script* const script = program.script();
  return script == nullptr || !script->contains("loadDylibs") ||
         script->contains("neededDynlibs.concat");
}

std::string file_name_of(std::string_view path) {
  return std::filesystem::path{path}.filename();
}

std::optional<Extern> make_address(Store& store, const Import& import, uint64_t address) {
  const auto* const type = std::get_if<GlobalType>(&import.type);
  if (type == nullptr || (type->value != ValueType::i32 && type->value != ValueType::i64)) {
    return std::nullopt;
  }
  return Global{store, *type, address_value(type->value, address)};
}

// Only the main module can be asked for too early, by its own start function.
const Instance& instance_of(const Library& library) {
  if (!library.instance) {
    throw LinkError{"no library can be used before the main module has been instantiated"};
  }
  return *library.instance;
}

std::optional<Func> find_function_in(std::span<Library* const> scope, std::string_view name) {
  const std::optional<Symbol> symbol = find_symbol(scope, name);
  const Func* const function = symbol ? std::get_if<Func>(&*symbol) : nullptr;
  return function == nullptr ? std::nullopt : std::optional{*function};
}

}  // namespace

Loader::Loader(const Program& program, std::shared_ptr<GuestThread> thread,
               std::shared_ptr<Journal> journal, Instantiate instantiate)
    : thread_(std::move(thread)),
      system_(*thread_->system),
      recorder_(std::move(journal), system_.activity),
      instantiate_(std::move(instantiate)),
      program_path_(path_of(program)),
      libraries_{Library{"", program.module()}},
      space_(program, main().section) {
  main().memory_base = space_.memory_base();
  main().table_base = space_.table_base();
  main().is_global = true;
  if (!loads_needed_libraries(program)) {
    main().section.needed.clear();
  }
}

const Instance& Loader::main_instance() const {
  return instance_of(libraries_.front());
}

std::vector<Library*> Loader::all_libraries() {
  std::vector<Library*> all;
  for (Library& library : libraries_) {
    all.push_back(&library);
  }
  return all;
}

std::vector<Library*> Loader::global_scope() {
  std::vector<Library*> scope = all_libraries();
  std::erase_if(scope, [](const Library* library) { return !library->is_global; });
  return scope;
}

std::vector<Library*> Loader::scope_of(Library& user) {
  std::vector<Library*> scope = global_scope();
  std::ranges::copy(user.with_needed(), std::back_inserter(scope));
  return scope;
}

bool Loader::defines(Library& user, std::string_view symbol) {
  return find_function_in(scope_of(user), symbol).has_value();
}

std::optional<Extern> Loader::share(std::string_view name,
                                    const std::function<std::optional<Extern>()>& make) {
  if (const auto known = shared_.find(name); known != shared_.end()) {
    return known->second;
  }
  std::optional<Extern> made = make();
  if (made) {
    shared_.emplace(name, *made);
  }
  return made;
}

std::optional<Extern> Loader::resolve(Store& store, Library& user, const Import& import) {
  if (is_offset_table_module(import.module)) {
    return offsets_.entry_for(store, import);
  }
  if (import.module == private_import::late_module) {
    const Global callee{store, {ValueType::funcref, true}, Ref{}};
    return late_calls_.emplace_back(LateCall{&user, std::string{import.name}, callee}).callee;
  }
  if (import.module != env_module) {
    return std::nullopt;
  }
  if (import.name == "__memory_base") {
    return make_address(store, import, user.memory_base);
  }
  if (matches("__table_base __table_base32", import.name)) {
    return make_address(store, import, user.table_base);
  }
  if (std::holds_alternative<FuncType>(import.type)) {
    return find_function_in(scope_of(user), import.name);
  }
  return &user == &main() ? resolve_for_main(store, import) : resolve_from_main(import);
}

std::optional<Extern> Loader::resolve_for_main(Store& store, const Import& import) {
  if (import.name == stack_pointer_name) {
    return make_address(store, import, space_.stack_high());
  }
  if (const auto* const wanted = std::get_if<TableType>(&import.type)) {
    TableType type = *wanted;
    type.min = std::max(type.min, main().table_base + main().section.table_size);
    return type.element == ValueType::funcref ? std::optional{Table{store, type, Ref{}}}
                                              : std::nullopt;
  }
  if (const auto* const wanted = std::get_if<MemoryType>(&import.type)) {
    MemoryType type = *wanted;
    type.min = std::max(type.min, wasi::align_up(space_.heap_base(), page_size) / page_size);
    type.min = std::min(type.min, type.max.value_or(type.min));
    return Memory{store, type};
  }
  return std::nullopt;
}

std::optional<Extern> Loader::resolve_from_main(const Import& import) {
  const Instance& instance = main_instance();
  if (std::holds_alternative<MemoryType>(import.type)) {
    return memory_of(instance);
  }
  if (std::holds_alternative<TableType>(import.type)) {
    return table_of(instance);
  }
  if (const auto index = find_stack_pointer(module_of(instance));
      index && import.name == stack_pointer_name) {
    return handle_of<Global>(instance, &internal::runtime_of(instance).global(*index));
  }
  return instance.find(import.name);
}

void Loader::start(const Instance& instance) {
  if (main().instance) {
    throw UsageError{"a dynamically linked module needs an add_emscripten for each instance"};
  }
  main().instance = instance;
  thread_->main_instance = instance;
  if (module_of(instance).memories.empty() || module_of(instance).tables.empty()) {
    if (!main().section.needed.empty()) {
      throw LinkError{"a module that needs libraries must have a memory and a table"};
    }
    return;
  }
  has_started_ = true;
  if (!thread_->is_main) {
    catch_up();
    return;
  }
  recorder_.perform(*this, &Loader::link_program, [] { return true; });
  if (const auto set_limits = find_function(instance, {"emscripten_stack_set_limits"}, "vpp");
      set_limits && space_.is_relocatable()) {
    const GuestMemory memory = memory_of(instance);
    set_limits->call({memory.to_value(space_.stack_high()), memory.to_value(space_.stack_low())});
  }
}

void Loader::link_program() {
  const Table table = table_of(main_instance());
  offsets_.note_functions(table, 0, table.size());
  unlinked_.push_back(&main());
  load_needed(main());

  offsets_.define("__heap_base", recorder_.recall([this] { return space_.heap_base(); }));
  offsets_.define("__global_base", space_.memory_base());
  offsets_.define("__stack_low", space_.stack_low());
  offsets_.define("__stack_high", space_.stack_high());
  space_.begin_heap();
  link_new_libraries();
}

void Loader::load_needed(Library& library) {
  for (const std::string_view name : library.section.needed) {
    library.needed.push_back(&load(name, &library, library.is_global));
  }
}

// `user` needs it, or is null for dlopen.
Library& Loader::load(std::string_view name, const Library* user, bool is_global) try {
  const bool is_program = user != nullptr && !user->name.starts_with('/');
  const std::optional<std::string> path = recorder_.recall([&] {
    const auto hold = system_.process->lock().hold();
    return is_program ? std::nullopt : find_in_tree(system_, name, user);
  });
  const auto is_it = [&](const Library& library) {
    const bool goes_by_name = user != nullptr || name.find('/') == std::string_view::npos;
    return library.name == path || (goes_by_name && !library.name.empty() &&
                                    file_name_of(library.name) == file_name_of(name));
  };
  if (const auto known = std::ranges::find_if(libraries_, is_it); known != libraries_.end()) {
    return *known;
  }
  if (!path && !is_program) {
    const auto hold = system_.process->lock().hold();
    system_.process->record_denial(std::string{name});
    throw InvalidModule{"No such file or directory"};
  }
  if (loaded_count_ == max_libraries) {
    throw ResourceError{fmt::format("a guest may load {} libraries at most", max_libraries)};
  }

  Store& store = internal::store_of(main_instance());
  const Module module = recorder_.recall([&] {
    const auto hold = system_.process->lock().hold();
    return path ? load_from_tree(store.engine(), system_, *path, recorder_.journal()->modules())
                : load_from_beside(store.engine(), program_path_, name);
  });
  Library& library = libraries_.emplace_back(path.value_or(file_name_of(name)), module);
  ++loaded_count_;
  library.is_global = is_global;
  load_needed(library);
  place(library);
  library.instance = instantiate_(library);
  offsets_.note_functions(table_of(main_instance()), library.table_base,
                          library.section.table_size);
  unlinked_.push_back(&library);
  return library;
} catch (const Error& error) {
  if (!Failure::current().error()) {
    throw;  // The guest has trapped, thrown or exited.
  }
  throw LinkError{fmt::format("cannot load the library {}: {}", printable(name), error.what())};
}

void Loader::place(Library& library) {
  library.memory_base =
      recorder_.recall([&] { return space_.allocate(main_instance(), library.section); });
  const auto base = table_of(main_instance()).grow(library.section.table_size, Ref{});
  if (!base) {
    throw ResourceError{"the guest's table has no room for its functions"};
  }
  library.table_base = *base;
}

void Loader::link_new_libraries() {
  const std::vector<Library*> all = all_libraries();
  // First, so that a failure leaves no address behind. A script defines many more symbols for the
  // main module than this host does.
  for (const Library* const library : unlinked_) {
    if (library != &main()) {
      require_symbols(*library, all);
    }
  }
  offsets_.fill(table_of(main_instance()), all);
  std::erase_if(late_calls_, [this](const LateCall& call) {
    const std::optional<Func> callee = find_function_in(scope_of(*call.user), call.symbol);
    if (callee) {
      call.callee.set(Ref{*callee});
    }
    return callee.has_value();
  });
  for (Library* const library : std::exchange(unlinked_, {})) {
    if (has_thread_) {
      initialize_thread_locals(*library);
    }
    // The memory is shared, so the rest is for the first thread alone.
    if (recorder_.is_replaying()) {
      continue;
    }
    call_if_exported(instance_of(*library), "__wasm_apply_data_relocs");
    if (library != &main()) {
      unconstructed_.push_back(library);
    }
  }
}

void Loader::require_symbols(const Library& library, std::span<Library* const> all) const {
  for (const Import& import : library.module.imports()) {
    if (is_offset_table_module(import.module) && !offsets_.is_defined(all, import.name) &&
        !library.section.weak_imports.contains(import.name)) {
      throw LinkError{fmt::format("cannot load the library {}: undefined symbol {}",
                                  printable(library.name), printable(import.name))};
    }
  }
}

// A constructor may open another library.
void Loader::run_constructors() {
  while (!unconstructed_.empty()) {
    const Library* const library = unconstructed_.front();
    unconstructed_.pop_front();
    call_if_exported(instance_of(*library), "__wasm_call_ctors");
  }
}

void Loader::begin_thread() {
  catch_up();
  has_thread_ = true;
  for (Library& library : libraries_) {
    initialize_thread_locals(library);
  }
}

void Loader::initialize_thread_locals(Library& library) {
  library.thread_local_base = initialize_tls(instance_of(library));
  const std::vector<Library*> all = all_libraries();
  for (const std::string_view symbol : library.section.thread_local_exports) {
    offsets_.refill(table_of(main_instance()), all, symbol);
  }
}

void Loader::open(wasi::Pointer handle, const std::string& name, bool is_global) {
  // The C library asks every thread to open what one has opened.
  catch_up();
  if (handles_.contains(handle)) {
    return;
  }
  // Placing a library calls the guest's malloc, which has no business here.
  if (!has_started_ || recorder_.is_busy()) {
    throw LinkError{"dlopen was called while a library was being loaded"};
  }
  const size_t loaded_before = loaded_count_;
  recorder_.perform(
      *this, [=](Loader& loader) { loader.open_library(handle, name, is_global); },
      [&] { return loaded_count_ != loaded_before || handles_.contains(handle); });
}

void Loader::open_library(wasi::Pointer handle, std::string_view name, bool is_global) {
  const size_t count = libraries_.size();
  try {
    Library& library = load(name, nullptr, is_global);
    for (Library* const each : library.with_needed()) {
      each->is_global |= is_global;
    }
    link_new_libraries();
    handles_[handle] = &library;
  } catch (...) {
    forget_from(count);
    throw;
  }
}

// Their instances stay in the store, but nothing more is bound to them.
void Loader::forget_from(size_t count) {
  unlinked_.clear();
  while (libraries_.size() > count) {
    Library* const last = &libraries_.back();
    std::erase_if(late_calls_, [last](const LateCall& call) { return call.user == last; });
    std::erase(unconstructed_, last);
    libraries_.pop_back();
  }
}

std::optional<Loader::Found> Loader::find_address(wasi::Pointer handle, const std::string& symbol) {
  catch_up();
  if (recorder_.is_busy()) {
    return std::nullopt;
  }
  const Table table = table_of(main_instance());
  const auto has_grown = [&table, size = table.size()] { return table.size() != size; };
  recorder_.perform(
      *this, [=](Loader& loader) { loader.look_up(handle, symbol); }, has_grown);
  const std::optional<uint64_t> address = look_up(handle, symbol);
  return address ? std::optional{Found{*address, has_grown()}} : std::nullopt;
}

std::optional<uint64_t> Loader::look_up(wasi::Pointer handle, std::string_view symbol) {
  const auto opened = handles_.find(handle);
  return offsets_.find_address(
      table_of(main_instance()),
      opened == handles_.end() ? global_scope() : opened->second->with_needed(), symbol);
}

}  // namespace backstop::emscripten
