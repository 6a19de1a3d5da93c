# Build options and their defaults. A project that embeds Backstop gets the library alone.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# The folder of jit/ that has this processor's back end.
set(jit_has_target ON)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(jit_processor x64)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(jit_processor arm64)
else()
  set(jit_has_target OFF)
endif()

option(BACKSTOP_JIT "Build the compiler, for x86-64 or AArch64" ${jit_has_target})
option(BACKSTOP_BUILD_TESTS "Build the tests and spec-runner" ${PROJECT_IS_TOP_LEVEL})
option(BACKSTOP_BUILD_CLI "Build wasm-run" ${PROJECT_IS_TOP_LEVEL})
option(BACKSTOP_BUILD_SHARED "Build libbackstop.so, if the archives that it needs allow" ON)
option(BACKSTOP_INSTALL "Add the install and package targets" ${PROJECT_IS_TOP_LEVEL})
option(BACKSTOP_WERROR "Treat compiler warnings as errors" OFF)
option(BACKSTOP_PRECOMPILE_HEADERS "Parse the standard library's headers once" OFF)
option(BACKSTOP_UNITY_BUILD "Compile the sources of each folder of the product as one" OFF)
option(BACKSTOP_FUZZ "Instrument everything for libFuzzer, and link its targets (needs Clang)" OFF)

if(BACKSTOP_FUZZ)
  set(BACKSTOP_BUILD_SHARED OFF)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=fuzzer-no-link,address,undefined)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
# One set of objects serves programs and shared libraries, and is as fast as if it were for programs.
# CMake's own switch would give programs -fPIE, and so a precompiled header of their own.
add_compile_options(-fPIC -fno-semantic-interposition)
