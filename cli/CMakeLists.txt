find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(wasm-run ${sources})
backstop_set_warnings(wasm-run)
backstop_use_headers(wasm-run standard)
backstop_optimize_lightly(wasm-run)
backstop_see_folder(wasm-run cli)
target_link_libraries(wasm-run PRIVATE backstop::backstop CLI11::CLI11 fmt::fmt)
