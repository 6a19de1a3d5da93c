find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS runner/*.cpp)
add_executable(spec-runner ${sources})
backstop_set_warnings(spec-runner)
backstop_see_folder(spec-runner spec-tests/runner)
# The runner's time goes to the engine, and optimising its JSON and option templates is slow.
target_compile_options(spec-runner PRIVATE -O0)
target_link_libraries(spec-runner PRIVATE
  backstop_api backstop_wabt CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

# ctest looks for the scripts each time it runs, so BACKSTOP_SPEC_SUITE needs no new configuration.
set(settings "${CMAKE_CURRENT_BINARY_DIR}/settings.cmake")
file(GENERATE OUTPUT "${settings}" CONTENT "
set(spec_runner [[$<TARGET_FILE:spec-runner>]])
set(spec_has_jit ${BACKSTOP_JIT})
set(spec_wabt_has_exnref ${BACKSTOP_WABT_HAS_EXNREF})
set(spec_cmake [[${CMAKE_COMMAND}]])
")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
  "${settings}" "${CMAKE_CURRENT_SOURCE_DIR}/register.cmake")
