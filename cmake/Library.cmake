# Defines backstop::backstop, the library that embedders link: the objects of every layer in one
# archive, and the public headers alone on the include path.

include(GNUInstallDirs)

add_library(backstop STATIC)
add_library(backstop::backstop ALIAS backstop)
set_target_properties(backstop PROPERTIES LINKER_LANGUAGE CXX)
target_compile_features(backstop PUBLIC cxx_std_20)

get_property(objects GLOBAL PROPERTY backstop_objects)
target_sources(backstop PRIVATE ${objects})

set(public_header_folders api/include wasi/include emscripten/include)
list(TRANSFORM public_header_folders PREPEND "${PROJECT_SOURCE_DIR}/")

# Release 0.1.0 had these two headers in detail/, and its users may name them there.
set(moved_headers "${PROJECT_BINARY_DIR}/moved-headers")
foreach(header slots.h host_function.h)
  file(CONFIGURE OUTPUT "${moved_headers}/backstop/detail/${header}"
    CONTENT "#include <backstop/${header}>\n")
endforeach()
list(APPEND public_header_folders "${moved_headers}")

target_include_directories(backstop INTERFACE
  "$<BUILD_INTERFACE:${public_header_folders}>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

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
target_link_libraries(backstop PRIVATE fmt::fmt OpenSSL::Crypto Threads::Threads)
if(asmjit_type STREQUAL "SHARED_LIBRARY")
  target_link_libraries(backstop PRIVATE asmjit::asmjit)
endif()
