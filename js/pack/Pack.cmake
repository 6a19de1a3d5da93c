# Compiles js/lib/ and the libraries that it uses to QuickJS's bytecode, so that no run has to parse
# them. Sets `packed_library` to the C++ source that holds the result.

set(kept_patterns
  @pkgjs/parseargs/index.js @pkgjs/parseargs/utils.js @pkgjs/parseargs/internal/*.js
  base64-js/index.js
  buffer/index.js
  events/events.js
  ieee754/index.js
  node-inspect-extracted/dist/inspect.js
  path-browserify/index.js
  punycode/punycode.js
  readable-stream/lib/*.js
  resolve.exports/dist/index.js
  string_decoder/lib/*.js
  tr46/index.js tr46/lib/*
  web-streams-polyfill/dist/ponyfill.js
  webidl-conversions/lib/*.js
  whatwg-url/index.js whatwg-url/webidl2js-wrapper.js whatwg-url/lib/*.js)

set(pack_arguments "")
set(pack_inputs "")

function(backstop_pack folder pattern prefix)
  cmake_path(GET pattern FILENAME name)
  if(name MATCHES "\\*")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/${pattern}")
  else()
    set(files "${pattern}")
  endif()
  foreach(file IN LISTS files)
    list(APPEND pack_arguments "${prefix}${file}" "${folder}/${file}")
    list(APPEND pack_inputs "${folder}/${file}")
  endforeach()
  return(PROPAGATE pack_arguments pack_inputs)
endfunction()

backstop_pack("${PROJECT_SOURCE_DIR}/js/lib" *.js "")
foreach(pattern IN LISTS kept_patterns)
  backstop_pack("${script_libraries}" "${pattern}" kept/)
endforeach()

add_executable(pack-scripts "${CMAKE_CURRENT_LIST_DIR}/pack.cpp")
backstop_set_warnings(pack-scripts)
target_compile_options(pack-scripts PRIVATE -O0)
target_link_libraries(pack-scripts PRIVATE backstop_quickjs)

set(packed_library "${CMAKE_CURRENT_BINARY_DIR}/packed_library.cpp")
add_custom_command(OUTPUT "${packed_library}"
  COMMAND pack-scripts "${packed_library}" ${pack_arguments}
  DEPENDS pack-scripts ${pack_inputs}
  COMMENT "Compiling script mode's JavaScript"
  VERBATIM)

# For a file that has its licence there and nowhere else.
function(backstop_install_first_comment source package name)
  file(READ "${source}" text)
  string(FIND "${text}" "*/" comment_end)
  string(SUBSTRING "${text}" 0 ${comment_end} comment)
  set(licence "${CMAKE_CURRENT_BINARY_DIR}/licences/${package}/${name}")
  file(WRITE "${licence}" "${comment}*/\n")
  install(FILES "${licence}" DESTINATION "${CMAKE_INSTALL_DOCDIR}/licences/${package}")
endfunction()

# wasm-run contains these libraries, so an installation carries their licences.
if(BACKSTOP_INSTALL)
  list(TRANSFORM kept_patterns REPLACE "^((@[^/]+/)?[^/]+)/.*" "\\1" OUTPUT_VARIABLE kept_packages)
  list(REMOVE_DUPLICATES kept_packages)
  foreach(package IN LISTS kept_packages)
    file(GLOB licence "${script_libraries}/${package}/[Ll][Ii][Cc][Ee][Nn]*")
    install(FILES ${licence} DESTINATION "${CMAKE_INSTALL_DOCDIR}/licences/${package}")
  endforeach()
  backstop_install_first_comment("${quickjs_headers}/quickjs.h" quickjs LICENSE)
  backstop_install_first_comment("${script_libraries}/@pkgjs/parseargs/internal/primordials.js"
    @pkgjs/parseargs LICENSE-primordials)
endif()
