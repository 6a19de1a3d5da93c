# Defines backstop::shared, the C++ and the C API in libbackstop.so, if every archive that it needs
# is position-independent. If not, backstop_shared_obstacle says how to get it.

include(CheckLinkerFlag)

# Raised whenever a program that was linked with the last release would not run with this one.
set(abi_version 0)

# backstop_check_archive(<archive> [<symbols>...])
# Adds the archive to `unshareable` unless it links into a shared library: all of it, or the parts
# that define the symbols.
function(backstop_check_archive archive)
  if(ARGN)
    list(TRANSFORM ARGN PREPEND "LINKER:--undefined=" OUTPUT_VARIABLE options)
    list(APPEND options "${archive}")
  else()
    set(options LINKER:--whole-archive "${archive}" LINKER:--no-whole-archive)
  endif()
  # The answer is cached under a name that changes with the file.
  file(TIMESTAMP "${archive}" time)
  string(MD5 identity "${archive} ${time}")
  set(CMAKE_REQUIRED_QUIET ON)
  check_linker_flag(CXX "-shared;LINKER:-z,text;${options}" BACKSTOP_CAN_SHARE_${identity})
  if(NOT BACKSTOP_CAN_SHARE_${identity})
    set(unshareable ${unshareable} "${archive}" PARENT_SCOPE)
  endif()
endfunction()

if(NOT BACKSTOP_BUILD_SHARED)
  set(backstop_shared_obstacle "BACKSTOP_BUILD_SHARED is off")
  return()
endif()

set(unshareable "")
foreach(archive IN LISTS bundled_archives)
  if(archive MATCHES "libboost_context[^/]*$")
    # Only its assembly is used. In Debian, the rest is not position-independent.
    backstop_check_archive("${archive}" make_fcontext jump_fcontext)
  else()
    backstop_check_archive("${archive}")
  endif()
endforeach()
if(OPENSSL_CRYPTO_LIBRARY MATCHES "\\.a$")
  backstop_check_archive("${OPENSSL_CRYPTO_LIBRARY}" SHA256_Init)
endif()

if(unshareable)
  list(TRANSFORM unshareable REPLACE "^.*/" "")
  list(JOIN unshareable " and " names)
  string(CONCAT backstop_shared_obstacle "it needs a position-independent ${names}. "
    "scripts/test builds with such archives; docs/c-api.md shows how to do so by hand")
  message(STATUS "Leaving out the shared library: ${backstop_shared_obstacle}")
  return()
endif()

set(exports "${CMAKE_CURRENT_LIST_DIR}/exports.map")
add_library(backstop_shared SHARED ${only_on_demand} ${objects} ${c_objects})
add_library(backstop::shared ALIAS backstop_shared)
set_target_properties(backstop_shared PROPERTIES
  EXPORT_NAME shared
  OUTPUT_NAME backstop
  VERSION ${PROJECT_VERSION}
  SOVERSION ${abi_version}
  LINKER_LANGUAGE CXX
  LINK_DEPENDS "${exports}")
target_compile_features(backstop_shared PUBLIC cxx_std_20)
backstop_offer_headers(backstop_shared ${public_header_folders} ${c_header_folders})
target_link_libraries(backstop_shared PRIVATE ${bundled_archives} ${system_libraries})
target_link_options(backstop_shared PRIVATE
  "LINKER:--version-script=${exports}"
  LINKER:--no-undefined
  # The objects were compiled on the promise that nothing replaces their functions.
  LINKER:-Bsymbolic-functions
  # The code cache tells one build from another by this.
  LINKER:--build-id)
