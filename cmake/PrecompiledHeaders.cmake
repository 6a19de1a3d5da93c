# With BACKSTOP_PRECOMPILE_HEADERS, the library headers that most sources include are parsed once.
# No source may rely on them: clang-tidy reads each source without.

# backstop_define_headers(<name> HEADERS <headers>... [OPTIONS <options>...] [LINK <libraries>...])
# The options must be those of the targets that use the result.
function(backstop_define_headers name)
  if(NOT BACKSTOP_PRECOMPILE_HEADERS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;OPTIONS;LINK")
  set(target backstop_${name}_headers)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL "${source}")
  backstop_set_warnings(${target})
  target_compile_options(${target} PRIVATE ${arg_OPTIONS})
  target_link_libraries(${target} PRIVATE ${arg_LINK})
  target_precompile_headers(${target} PRIVATE ${arg_HEADERS})
endfunction()

function(backstop_use_headers target name)
  if(BACKSTOP_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM backstop_${name}_headers)
  endif()
endfunction()

set(standard_headers <algorithm> <any> <array> <atomic> <bit> <chrono> <cstring> <filesystem>
  <functional> <map> <memory> <mutex> <optional> <span> <stdexcept> <string> <unordered_map>
  <variant> <vector>)
backstop_define_headers(standard HEADERS ${standard_headers})
