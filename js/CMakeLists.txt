# Defines backstop_js, if script mode can be built. It is part of wasm-run, and not of the library.

include(QuickJs)
if(script_mode_obstacle)
  message(NOTICE "Leaving out script mode (wasm-run --js): ${script_mode_obstacle}. "
    "See docs/script-mode.md.")
  set_property(GLOBAL PROPERTY script_mode_obstacle "${script_mode_obstacle}")
  return()
endif()

backstop_add_folder(js/engine USES api/include LINK backstop_quickjs fmt::fmt)
backstop_add_folder(js/rewrite USES js/engine LINK backstop_quickjs)
backstop_add_folder(js/wasm USES js/engine HIDES emscripten/include LINK backstop_quickjs fmt::fmt)
backstop_add_folder(js/system USES js/wasm wasi/guest HIDES js/rewrite
  LINK backstop_quickjs fmt::fmt OpenSSL::Crypto ZLIB::ZLIB)
backstop_add_folder(js RUNS_ONCE USES wasi/include HIDES js/system LINK backstop_quickjs fmt::fmt)

include(pack/Pack.cmake)

get_directory_property(objects layer_objects)
add_library(backstop_js STATIC ${objects} "${packed_library}")
backstop_see_folder(backstop_js js/engine)
target_compile_features(backstop_js PUBLIC cxx_std_20)
target_link_libraries(backstop_js
  PUBLIC backstop_headers.js
  PRIVATE backstop::backstop backstop_quickjs fmt::fmt OpenSSL::Crypto ZLIB::ZLIB)
