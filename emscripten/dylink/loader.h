// The dynamic linker of one thread of a guest. Those of the others keep in step (journal.h).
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
#include "emscripten/dylink/recorder.h"
#include "emscripten/system/system.h"

namespace backstop::emscripten {

class Loader {
 public:
  // Links a side module, with `resolve` first and then the rest of the host.
  using Instantiate = std::function<Instance(Library& library)>;

  struct Found {
    uint64_t address;
    // It is a function that has had no place in the table, which other threads must now give it.
    bool is_new;
  };

  // Throws InvalidModule.
  Loader(const Program& program, std::shared_ptr<GuestThread> thread,
         std::shared_ptr<Journal> journal, Instantiate instantiate);

  const std::shared_ptr<GuestThread>& thread() const { return thread_; }
  const Recorder& recorder() const { return recorder_; }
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

  // Loads what other threads have loaded.
  void catch_up() { recorder_.catch_up(*this); }
  // For a guest thread that is beginning here: catches up, and gives each library, now and later,
  // its thread-local variables.
  void begin_thread();
  void end_thread() { has_thread_ = false; }

  // As dlopen, for the guest's `handle`. It leaves the constructors to be run. Throws LinkError.
  void open(wasi::Pointer handle, const std::string& name, bool is_global);
  // As dlsym. Any other handle stands for all global libraries. Throws ResourceError.
  std::optional<Found> find_address(wasi::Pointer handle, const std::string& symbol);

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
  std::vector<Library*> all_libraries();
  void link_program();
  void open_library(wasi::Pointer handle, std::string_view name, bool is_global);
  std::optional<uint64_t> look_up(wasi::Pointer handle, std::string_view symbol);
  void initialize_thread_locals(Library& library);
  Library& load(std::string_view name, const Library* user, bool is_global);
  void load_needed(Library& library);
  void place(Library& library);
  void link_new_libraries();
  void require_symbols(const Library& library, std::span<Library* const> all) const;
  void forget_from(size_t count);
  const Instance& main_instance() const;

  std::shared_ptr<GuestThread> thread_;
  System& system_;
  Recorder recorder_;
  Instantiate instantiate_;
  std::string program_path_;
  std::list<Library> libraries_;
  // With those that have been forgotten, which stay in the store.
  size_t loaded_count_ = 0;
  AddressSpace space_;
  OffsetTable offsets_;
  std::map<std::string, Extern, std::less<>> shared_;
  std::vector<LateCall> late_calls_;
  // In the order in which they were instantiated.
  std::vector<Library*> unlinked_;
  std::list<Library*> unconstructed_;
  std::map<wasi::Pointer, Library*> handles_;
  bool has_started_ = false;
  bool has_thread_ = false;
};

}  // namespace backstop::emscripten
