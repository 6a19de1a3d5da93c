# The generator of programs, and `differential`, which makes long runs with it.

find_package(CLI11 REQUIRED)

add_library(backstop_encoder STATIC encoder.cpp)
backstop_set_warnings(backstop_encoder)
target_link_libraries(backstop_encoder PUBLIC backstop_runtime backstop_test_support)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(encoder|main)\\.cpp$")
add_library(backstop_generator STATIC ${sources})
backstop_set_warnings(backstop_generator)
backstop_use_headers(backstop_generator standard)
target_link_libraries(backstop_generator
  PUBLIC backstop_encoder backstop_api
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

add_executable(differential main.cpp)
backstop_set_warnings(differential)
target_link_libraries(differential PRIVATE backstop_generator CLI11::CLI11 fmt::fmt)

# These spend their time in the engine, and would take long to optimise.
set_source_files_properties(main.cpp peers.cpp PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
