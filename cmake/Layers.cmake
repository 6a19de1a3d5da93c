# Each source folder is a target whose headers are visible only to the targets that link it, so an
# include against the layering does not compile.

function(backstop_set_warnings target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${BACKSTOP_WERROR}>:-Werror>)
endfunction()

# Lets `target` and its users include this folder's headers as "<folder>/...".
function(backstop_expose_folder target)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(view "${PROJECT_BINARY_DIR}/layers/${folder}")
  file(MAKE_DIRECTORY "${view}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${view}/${folder}" SYMBOLIC)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${view}>")
endfunction()

# backstop_add_layer(<name> [PUBLIC <libraries>...] [PRIVATE <libraries>...])
# Builds every source below the current folder into the static library backstop_<name>.
function(backstop_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(backstop_${name} STATIC ${sources})
  backstop_set_warnings(backstop_${name})
  backstop_use_headers(backstop_${name} standard)
  backstop_expose_folder(backstop_${name})
  target_link_libraries(backstop_${name} PUBLIC ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
endfunction()
