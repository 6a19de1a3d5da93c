find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(wasm-run ${sources})
backstop_set_warnings(wasm-run)
backstop_use_headers(wasm-run standard)
backstop_compile_as_one(wasm-run)
backstop_optimize_lightly(wasm-run)
# Nearly all of it is the library's templates, which can be compiled beside the rest.
set_property(SOURCE options.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
backstop_see_folder(wasm-run cli)
# The code cache tells one build from another by this.
target_link_options(wasm-run PRIVATE LINKER:--build-id)
target_link_libraries(wasm-run PRIVATE backstop::backstop CLI11::CLI11 fmt::fmt
  nlohmann_json::nlohmann_json)
include(script_mode.cmake)
