backstop_add_layer(wasi PUBLIC backstop_api PRIVATE fmt::fmt)
target_include_directories(backstop_wasi PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
