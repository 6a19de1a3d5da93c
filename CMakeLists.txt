cmake_minimum_required(VERSION 3.25)
project(backstop
  VERSION 0.1.0
  DESCRIPTION "A WebAssembly runtime for programs that throw"
  LANGUAGES CXX)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Options)
include(Layers)
include(PrecompiledHeaders)
include(Dependencies)

# From the bottom up: a folder sees only the folders that it names (cmake/Layers.cmake).
add_subdirectory(runtime)
add_subdirectory(interp)
if(BACKSTOP_JIT)
  add_subdirectory(jit)
endif()
add_subdirectory(tiering)
add_subdirectory(debug)
add_subdirectory(api)
add_subdirectory(posix)
add_subdirectory(wasi)
add_subdirectory(emscripten)
add_subdirectory(api/c EXCLUDE_FROM_ALL)
add_subdirectory(emscripten/c EXCLUDE_FROM_ALL)

include(Library)
include(SharedLibrary)
if(BACKSTOP_BUILD_CLI OR BACKSTOP_BUILD_TESTS)
  add_subdirectory(js)
  add_subdirectory(cli)
endif()
if(BACKSTOP_INSTALL)
  include(Install)
endif()

if(BACKSTOP_BUILD_TESTS)
  enable_testing()
  foreach(folder spec-tests tests examples/embed bench/embedding)
    add_subdirectory(${folder})
  endforeach()
endif()
