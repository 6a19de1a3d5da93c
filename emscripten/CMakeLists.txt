find_package(nlohmann_json REQUIRED)

backstop_add_folder(emscripten/include USES wasi/include)
backstop_add_folder(emscripten/closure USES runtime/module RUNS_ONCE)
backstop_add_folder(emscripten/program RUNS_ONCE USES emscripten/include api HIDES emscripten/closure
  LINK fmt::fmt nlohmann_json::nlohmann_json)
backstop_add_folder(emscripten/control RUNS_ONCE USES emscripten/program LINK fmt::fmt)
backstop_add_folder(emscripten/events RUNS_ONCE USES emscripten/program)
backstop_add_folder(emscripten/system USES emscripten/events wasi/guest LINK fmt::fmt)
backstop_add_folder(emscripten/dylink RUNS_ONCE USES emscripten/system LINK fmt::fmt)
backstop_add_folder(emscripten/threads RUNS_ONCE USES emscripten/dylink)
backstop_add_folder(emscripten/report RUNS_ONCE USES emscripten/program LINK fmt::fmt)
backstop_add_folder(emscripten RUNS_ONCE USES emscripten/control emscripten/threads emscripten/report
  wasi LINK fmt::fmt)
backstop_add_folder(emscripten/library USES emscripten/threads LINK fmt::fmt)
backstop_add_layer(emscripten wasi)
