# Finds what script mode is made of, and sets `script_mode_obstacle` to what is missing, if anything.
#
#   -Dquickjs_ROOT=PREFIX        conda-forge's quickjs 2025.09.13; defines backstop_quickjs
#   -DBACKSTOP_SCRIPT_LIBRARIES  the folder whose node_modules has the libraries that are embedded;
#                                by default, script-libraries beside that prefix
#
# The archive is named by its full path, so the prefix lends no other library.

find_library(quickjs_archive NAMES libquickjs.a HINTS "${quickjs_ROOT}/lib"
  PATH_SUFFIXES quickjs NO_CACHE)
find_path(quickjs_headers NAMES quickjs.h HINTS "${quickjs_ROOT}/include"
  PATH_SUFFIXES quickjs NO_CACHE)
find_path(script_libraries NAMES whatwg-url/index.js NO_DEFAULT_PATH NO_CACHE
  PATHS "${BACKSTOP_SCRIPT_LIBRARIES}" "${quickjs_ROOT}/../script-libraries"
  PATH_SUFFIXES node_modules)
if(quickjs_headers)
  file(STRINGS "${quickjs_headers}/quickjs.h" quickjs_is_recent REGEX "JS_PROP_NO_EXOTIC")
endif()
if(NOT CMAKE_CROSSCOMPILING)
  # Every run of wasm-run would otherwise load the shared library.
  set(ZLIB_USE_STATIC_LIBS ON)
  find_package(ZLIB QUIET)
endif()

set(script_mode_obstacle "")
if(CMAKE_CROSSCOMPILING)
  set(script_mode_obstacle "it cannot be cross-compiled")
elseif(NOT quickjs_archive OR NOT quickjs_is_recent)
  set(script_mode_obstacle "QuickJS 2025.09.13 was not found")
elseif(NOT script_libraries)
  set(script_mode_obstacle "its JavaScript libraries were not found")
elseif(NOT ZLIB_FOUND)
  set(script_mode_obstacle "zlib was not found")
else()
  add_library(backstop_quickjs INTERFACE)
  target_include_directories(backstop_quickjs SYSTEM INTERFACE "${quickjs_headers}")
  target_link_libraries(backstop_quickjs INTERFACE "${quickjs_archive}" m Threads::Threads)
endif()
