# Defines the static libraries that embedders link, with the public headers alone on their include
# paths. backstop::backstop has the objects of every layer. backstop::c adds the C API, which is apart
# so that a C++ host, wasm-run for one, need not wait for it to be compiled.

include(GNUInstallDirs)

get_property(objects GLOBAL PROPERTY backstop_objects)
set(c_objects "")
foreach(folder api/c emscripten/c)
  get_directory_property(folder_objects DIRECTORY ${folder} layer_objects)
  list(APPEND c_objects ${folder_objects})
endforeach()

set(public_header_folders api/include wasi/include emscripten/include)
list(TRANSFORM public_header_folders PREPEND "${PROJECT_SOURCE_DIR}/")
set(c_header_folders api/c/include emscripten/c/include)
list(TRANSFORM c_header_folders PREPEND "${PROJECT_SOURCE_DIR}/")

# Release 0.1.0 had these two headers in detail/, and its users may name them there.
set(moved_headers "${PROJECT_BINARY_DIR}/moved-headers")
foreach(header slots.h host_function.h)
  file(CONFIGURE OUTPUT "${moved_headers}/backstop/detail/${header}"
    CONTENT "#include <backstop/${header}>\n")
endforeach()
list(APPEND public_header_folders "${moved_headers}")

# backstop_offer_headers(<target> <folders>...)
function(backstop_offer_headers target)
  target_include_directories(${target} INTERFACE
    "$<BUILD_INTERFACE:${ARGN}>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endfunction()

set(system_libraries fmt::fmt OpenSSL::Crypto Threads::Threads ${CMAKE_DL_LIBS})
if(asmjit_type STREQUAL "SHARED_LIBRARY")
  list(APPEND system_libraries asmjit::asmjit)
endif()

add_library(backstop STATIC ${objects})
add_library(backstop::backstop ALIAS backstop)
set_target_properties(backstop PROPERTIES LINKER_LANGUAGE CXX)
target_compile_features(backstop PUBLIC cxx_std_20)
backstop_offer_headers(backstop ${public_header_folders})

set(bundle_folder "${CMAKE_INSTALL_LIBDIR}/backstop")
set(installed_bundle "${bundle_folder}")
if(NOT IS_ABSOLUTE "${installed_bundle}")
  string(PREPEND installed_bundle "$<INSTALL_PREFIX>/")
endif()
foreach(archive IN LISTS bundled_archives)
  cmake_path(GET archive FILENAME name)
  target_link_libraries(backstop PRIVATE
    "$<BUILD_INTERFACE:${archive}>" "$<INSTALL_INTERFACE:${installed_bundle}/${name}>")
  string(APPEND pc_bundled_archives " \${libdir}/backstop/${name}")
endforeach()
target_link_libraries(backstop PRIVATE ${system_libraries})

# A project that embeds Backstop builds the other libraries only if it links them.
set(only_on_demand "")
if(NOT PROJECT_IS_TOP_LEVEL AND NOT BACKSTOP_INSTALL)
  set(only_on_demand EXCLUDE_FROM_ALL)
endif()

# For a project that links with the C compiler.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "^((std)?c\\+\\+|m)$")

add_library(backstop_c STATIC ${only_on_demand} ${c_objects})
add_library(backstop::c ALIAS backstop_c)
set_target_properties(backstop_c PROPERTIES EXPORT_NAME c LINKER_LANGUAGE CXX)
backstop_offer_headers(backstop_c ${c_header_folders})
target_link_libraries(backstop_c PRIVATE backstop ${cxx_runtime})
