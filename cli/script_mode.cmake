# Links script mode into wasm-run, or else tells script.cpp why it is missing.

if(TARGET backstop_js)
  target_link_libraries(wasm-run PRIVATE backstop_js)
else()
  get_property(obstacle GLOBAL PROPERTY script_mode_obstacle)
  set_property(SOURCE script.cpp APPEND PROPERTY
    COMPILE_DEFINITIONS BACKSTOP_SCRIPT_MODE_OBSTACLE="${obstacle}")
  set_property(SOURCE script.cpp PROPERTY SKIP_PRECOMPILE_HEADERS ON)
endif()
