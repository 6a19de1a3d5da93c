// The dynamic linker of one guest.
//
// Libraries are loaded in groups: the main module or one that dlopen names, with all that it needs.
// Each is instantiated after those that it needs, so most calls bind to their callee directly. The
// rest go through a late call (control/bodies.h), which is bound when its definition appears. Then
// the group's addresses are filled in, its data is relocated, and its constructors run.
//
// All modules share one memory, table and stack pointer, and the tags and state of exceptions and
// longjmp. So a throw crosses from one to another as it crosses any call. Nothing is ever unloaded.
#pragma once

#include <backstop/backstop.h>

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emscripten/dylink/address_space.h"
#include "emscripten/dylink/library.h"
#include "emscripten/dylink/offset_table.h"
#include "emscripten/system/system.h"

namespace backstop::emscripten {

class Loader : public std::enable_shared_from_this<Loader> {
 public:
  // Links a side module, with `resolve` first and then the rest of the host.
  using Instantiate = Instance (*)(Store& store, const std::shared_ptr<Loader>& loader,
                                   Library& library);

  // Throws InvalidModule.
  Loader(const Program& program, std::shared_ptr<System> system, Instantiate instantiate);

  const std::shared_ptr<System>& system() const { return system_; }
  Library& main() { return libraries_.front(); }

  // Whether `resolve` has a function of that name for `user`.
  bool defines(Library& user, std::string_view symbol);
  std::optional<Extern> resolve(Store& store, Library& user, const Import& import);
  // What `make` gave the first module that asked for that name.
  std::optional<Extern> share(std::string_view name,
                              const std::function<std::optional<Extern>()>& make);

  // Loads what the main module needs, and relocates all. Throws LinkError.
  void start(const Instance& instance);
  // Those of the libraries that have been loaded since the last time.
  void run_constructors();

  // As dlopen, for the guest's `handle`. It leaves the constructors to be run. Throws LinkError.
  void open(wasi::Pointer handle, std::string_view name, bool is_global);
  // As dlsym. Any other handle stands for all global libraries. Throws ResourceError.
  std::optional<uint64_t> find_address(wasi::Pointer handle, std::string_view symbol);

 private:
  struct LateCall {
    Library* user;
    std::string symbol;
    Global callee;
  };

  std::vector<Library*> global_scope();
  std::vector<Library*> scope_of(Library& user);
  std::optional<Extern> resolve_for_main(Store& store, const Import& import);
  std::optional<Extern> resolve_from_main(const Import& import);
  Library& load(std::string_view name, const Library* user, bool is_global);
  void load_needed(Library& library);
  void place(Library& library);
  void link_new_libraries();
  void require_symbols(const Library& library, std::span<Library* const> all) const;
  void forget_from(size_t count);
  const Instance& main_instance() const;

  std::shared_ptr<System> system_;
  Instantiate instantiate_;
  std::string program_path_;
  std::list<Library> libraries_;
  // With those that have been forgotten, which stay in the store.
  size_t loaded_count_ = 0;
  posix::Charge charge_;
  AddressSpace space_;
  OffsetTable offsets_;
  std::map<std::string, Extern, std::less<>> shared_;
  std::vector<LateCall> late_calls_;
  // In the order in which they were instantiated.
  std::vector<Library*> unlinked_;
  std::list<Library*> unconstructed_;
  std::map<wasi::Pointer, Library*> handles_;
  bool is_loading_ = true;
};

}  // namespace backstop::emscripten
