# Libraries that the product links. Nothing is downloaded here.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
# Loading the shared library would add a third to the time of a small module.
if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED OPENSSL_USE_STATIC_LIBS)
  set(OPENSSL_USE_STATIC_LIBS ON)
endif()
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
if(BACKSTOP_JIT)
  find_package(asmjit REQUIRED)
endif()
include(Wabt)

# backstop_find_archive(<target> <archive> <header> <Debian package>)
# An installation carries a copy of each such archive, so that its users need not find them.
function(backstop_find_archive target archive header package)
  find_library(file NAMES ${archive} NO_CACHE)
  find_path(folder NAMES ${header} NO_CACHE)
  if(NOT file OR NOT folder)
    message(FATAL_ERROR "${archive} was not found: install the package ${package}")
  endif()
  add_library(${target} STATIC IMPORTED GLOBAL)
  set_target_properties(${target} PROPERTIES
    IMPORTED_LOCATION "${file}" INTERFACE_INCLUDE_DIRECTORIES "${folder}")
  set(bundled_archives ${bundled_archives} "${file}" PARENT_SCOPE)
endfunction()

# libwabt has no stable interface, and asmjit's may have been built again to be position-independent.
set(bundled_archives "${wabt_archive}")
if(BACKSTOP_JIT)
  get_target_property(asmjit_type asmjit::asmjit TYPE)
endif()
if(asmjit_type STREQUAL "STATIC_LIBRARY")
  get_target_property(asmjit_archive asmjit::asmjit LOCATION)
  list(APPEND bundled_archives "${asmjit_archive}")
endif()
backstop_find_archive(backstop_boost_context libboost_context.a boost/context/detail/fcontext.hpp
  libboost-context-dev)
backstop_find_archive(backstop_iberty libiberty.a libiberty/demangle.h libiberty-dev)

# Only its header is needed here: the library is loaded when a report wants it.
find_path(libdw_headers NAMES elfutils/libdw.h NO_CACHE)
if(NOT libdw_headers)
  message(STATUS "Leaving out source lines from DWARF: install the package libdw-dev")
endif()
