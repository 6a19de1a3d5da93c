# Each folder here that holds a *_test.cpp becomes the GoogleTest program <folder>_tests, built from
# its *_test.cpp and any other .cpp files beside or below them. A folder that needs more (another
# library, a test that is no GoogleTest) adds a CMakeLists.txt, which is read after that.
# Each test method of a <folder>/*_test.py is a test too: see support/guest_case.py.

find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)

add_subdirectory(support)

# Test code is long and not hot: this halves its build time.
set(test_options -O0)
backstop_define_headers(test HEADERS ${standard_headers} <fmt/format.h> <gmock/gmock.h>
  OPTIONS ${test_options} LINK GTest::gmock fmt::fmt)

# What the tests of a folder link. Any other folder gets every layer.
set(layers_of_module runtime)
set(layers_of_runtime api)
set(layers_of_tasks api)
set(layers_of_unwind api)
set(layers_of_differential api)
set(layers_of_c_api c)
set(layers_of_support "")
set(layers_of_cli "")
set(all_layers emscripten)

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
  target_compile_options(${program} PRIVATE ${test_options})
  backstop_use_headers(${program} test)
  target_link_libraries(${program} PRIVATE
    backstop_test_support GTest::gmock GTest::gtest_main fmt::fmt nlohmann_json::nlohmann_json)

  set(layers ${all_layers})
  if(DEFINED layers_of_${folder})
    set(layers ${layers_of_${folder}})
  endif()
  foreach(layer IN LISTS layers)
    target_link_libraries(${program} PRIVATE $<TARGET_NAME_IF_EXISTS:backstop_${layer}>)
  endforeach()
  if(TARGET wasm-run AND folder MATCHES "^(cache|cli|emscripten)$")
    add_dependencies(${program} wasm-run)
  endif()

  # limits/ bounds the memory that the compiler itself uses, so it runs without the checks.
  if(NOT folder STREQUAL "limits")
    set(check_jit ENVIRONMENT BACKSTOP_CHECK_JIT=1)
  endif()
  gtest_discover_tests(${program}
    TEST_PREFIX "${folder}/"
    DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES
    PROPERTIES LABELS ${folder} TIMEOUT 300 ${check_jit})
endfunction()

# For a folder whose GoogleTest cases build guests: the first run on a machine also builds
# Emscripten's system libraries. CTest reads this after it has discovered the cases.
function(backstop_allow_time_for_guests folder)
  set(timeouts "${CMAKE_CURRENT_BINARY_DIR}/timeouts.cmake")
  file(CONFIGURE OUTPUT "${timeouts}" @ONLY CONTENT [[
foreach(test IN LISTS @folder@_tests_TESTS)
  set_tests_properties("${test}" PROPERTIES TIMEOUT 1800)
endforeach()
]])
  set_property(DIRECTORY .. APPEND PROPERTY TEST_INCLUDE_FILES "${timeouts}")
endfunction()

function(backstop_add_python_tests folder script)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${script}")
  cmake_path(GET script STEM module)
  set(environment PYTHONDONTWRITEBYTECODE=1 "BACKSTOP_WASM_RUN=${PROJECT_BINARY_DIR}/bin/wasm-run")
  if(NOT BACKSTOP_JIT)
    list(APPEND environment BACKSTOP_TIERS=interp,auto)
  endif()
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  if("${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES "-fsanitize=[a-z,]*undefined")
    list(APPEND environment BACKSTOP_HAS_UBSAN=1)
  endif()

  file(STRINGS "${script}" definitions REGEX "^class |^    def test_")
  foreach(definition IN LISTS definitions)
    if(definition MATCHES "^class ([A-Za-z0-9]+)")
      set(class ${CMAKE_MATCH_1})
    elseif(definition MATCHES "def (test_[a-z0-9_A-Z]+)")
      set(case ${class}.${CMAKE_MATCH_1})
      add_test(NAME ${folder}/${case}
        COMMAND python3 -m tests.support.guest_case tests.${folder}.${module}.${case}
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
      # The first run on a machine also builds Emscripten's system libraries.
      set_tests_properties(${folder}/${case} PROPERTIES
        LABELS ${folder} ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 1800)
    endif()
  endforeach()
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
  file(GLOB scripts CONFIGURE_DEPENDS "${folder}/*_test.py")
  foreach(script IN LISTS scripts)
    backstop_add_python_tests(${folder} "${script}")
  endforeach()
  if(NOT folder STREQUAL "support" AND EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
  endif()
endforeach()
