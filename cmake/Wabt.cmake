# Defines backstop_wabt: the static libwabt of Debian (1.0.32) or of conda-forge (1.0.40).
# Select one with -Dwabt_ROOT=PREFIX or CMAKE_PREFIX_PATH.
#
# wabt's own CMake package is not used. conda-forge's asks for OpenSSL, which only wasm2c needs, and
# would put the whole prefix on the include path. Here the archive is named by its full path and the
# headers are seen through a folder that holds nothing else, so the prefix lends no other library.
#
# Users of the target get BACKSTOP_WABT_HAS_EXNREF: 1 if this wabt parses try_table, else 0; and
# likewise BACKSTOP_WABT_HAS_WIDE_ARITHMETIC.

find_library(wabt_archive NAMES libwabt.a HINTS "${wabt_ROOT}/lib" NO_CACHE)
find_path(wabt_headers NAMES wabt/wast-parser.h HINTS "${wabt_ROOT}/include" NO_CACHE)
if(NOT wabt_archive OR NOT wabt_headers)
  message(FATAL_ERROR "libwabt was not found: install the package wabt, or pass -Dwabt_ROOT=PREFIX")
endif()
message(STATUS "Using wabt: ${wabt_archive}")

set(wabt_view "${PROJECT_BINARY_DIR}/wabt-include")
file(MAKE_DIRECTORY "${wabt_view}")
file(CREATE_LINK "${wabt_headers}/wabt" "${wabt_view}/wabt" SYMBOLIC)

file(STRINGS "${wabt_headers}/wabt/opcode.def" wabt_try_table REGEX "\"try_table\"")
if(wabt_try_table)
  set(BACKSTOP_WABT_HAS_EXNREF 1)
else()
  set(BACKSTOP_WABT_HAS_EXNREF 0)
endif()

file(STRINGS "${wabt_headers}/wabt/feature.def" wabt_wide_rows REGEX "wide_arithmetic")
list(LENGTH wabt_wide_rows wabt_has_wide_arithmetic)

add_library(backstop_wabt INTERFACE)
target_include_directories(backstop_wabt SYSTEM INTERFACE "$<BUILD_INTERFACE:${wabt_view}>")
# The second definition changes the command line with the prefix, so that a switch recompiles.
string(MD5 wabt_identity "${wabt_headers}")
target_compile_definitions(backstop_wabt INTERFACE
  BACKSTOP_WABT_HAS_EXNREF=${BACKSTOP_WABT_HAS_EXNREF}
  BACKSTOP_WABT_HAS_WIDE_ARITHMETIC=${wabt_has_wide_arithmetic}
  BACKSTOP_WABT_${wabt_identity})
target_link_libraries(backstop_wabt INTERFACE "${wabt_archive}")
