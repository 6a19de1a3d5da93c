find_package(nlohmann_json REQUIRED)

backstop_add_layer(emscripten
  PUBLIC backstop_wasi
  PRIVATE backstop_runtime fmt::fmt nlohmann_json::nlohmann_json)
target_include_directories(backstop_emscripten PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
