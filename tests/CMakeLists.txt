# Each folder here that holds a *_test.cpp becomes the GoogleTest program <folder>_tests, built from
# its *_test.cpp and any other .cpp files beside or below them. A folder that needs more (another
# library, a test that is no GoogleTest) adds a CMakeLists.txt, which is read after that.

find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)

add_subdirectory(support)

# What the tests of a folder link. Any other folder gets every layer.
set(layers_of_module runtime)
set(layers_of_unwind runtime)
set(layers_of_support "")
set(layers_of_cli "")
set(all_layers runtime interp jit api wasi emscripten)

function(backstop_add_test_program folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  # These hold inputs of the tests, not parts of them.
  list(FILTER sources EXCLUDE REGEX "/tests/${folder}/(.*/)?(data|guests|programs)/")
  if(folder STREQUAL "support")
    list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  endif()

  set(program ${folder}_tests)
  add_executable(${program} ${sources})
  backstop_set_warnings(${program})
  # Test code is long and not hot: this halves its build time.
  target_compile_options(${program} PRIVATE -O0)
  target_link_libraries(${program} PRIVATE
    backstop_test_support GTest::gmock GTest::gtest_main fmt::fmt nlohmann_json::nlohmann_json)

  set(layers ${all_layers})
  if(DEFINED layers_of_${folder})
    set(layers ${layers_of_${folder}})
  endif()
  foreach(layer IN LISTS layers)
    target_link_libraries(${program} PRIVATE $<TARGET_NAME_IF_EXISTS:backstop_${layer}>)
  endforeach()
  if(TARGET wasm-run AND folder MATCHES "^(cli|emscripten)$")
    add_dependencies(${program} wasm-run)
  endif()

  gtest_discover_tests(${program}
    TEST_PREFIX "${folder}/"
    DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES
    PROPERTIES LABELS ${folder} TIMEOUT 300)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
if(NOT BACKSTOP_JIT)
  list(REMOVE_ITEM folders jit)
endif()
foreach(folder IN LISTS folders)
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS "${folder}/*_test.cpp")
  if(tests)
    backstop_add_test_program(${folder})
  endif()
  if(NOT folder STREQUAL "support" AND EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
  endif()
endforeach()
