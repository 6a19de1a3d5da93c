// The functions of libdw that are used, looked up when it is loaded.
#pragma once

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>

namespace backstop::debug {

#define BACKSTOP_LIBDW_FUNCTIONS(FUNCTION) \
  FUNCTION(elf_version)                    \
  FUNCTION(elf_memory)                     \
  FUNCTION(elf_end)                        \
  FUNCTION(dwarf_begin_elf)                \
  FUNCTION(dwarf_end)                      \
  FUNCTION(dwarf_get_units)                \
  FUNCTION(dwarf_ranges)                   \
  FUNCTION(dwarf_tag)                      \
  FUNCTION(dwarf_child)                    \
  FUNCTION(dwarf_siblingof)                \
  FUNCTION(dwarf_attr_integrate)           \
  FUNCTION(dwarf_formstring)               \
  FUNCTION(dwarf_formudata)                \
  FUNCTION(dwarf_getsrcfiles)              \
  FUNCTION(dwarf_filesrc)                  \
  FUNCTION(dwarf_getsrc_die)               \
  FUNCTION(dwarf_linesrc)                  \
  FUNCTION(dwarf_lineno)                   \
  FUNCTION(dwarf_linecol)

struct Libdw {
  // Null if the library is absent. It stays loaded.
  static const Libdw* get() {
    static const Libdw library;
    return library.is_complete ? &library : nullptr;
  }

  template <typename Function>
  Function* find(const char* name) {
    void* const address = handle == nullptr ? nullptr : dlsym(handle, name);
    is_complete = is_complete && address != nullptr;
    return reinterpret_cast<Function*>(address);
  }

  void* handle = dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);
  bool is_complete = true;

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares that name.
#define BACKSTOP_MEMBER(name) decltype(::name)* name = find<decltype(::name)>(#name);
  BACKSTOP_LIBDW_FUNCTIONS(BACKSTOP_MEMBER)
#undef BACKSTOP_MEMBER
};

}  // namespace backstop::debug
