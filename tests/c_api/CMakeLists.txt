# Its sources share most of their templates.
backstop_compile_as_one(c_api_tests)

# The first run on a machine builds a guest, and Emscripten's system libraries with it.
set(timeouts "${CMAKE_CURRENT_BINARY_DIR}/timeouts.cmake")
file(CONFIGURE OUTPUT "${timeouts}" @ONLY CONTENT [[
list(FILTER c_api_tests_TESTS INCLUDE REGEX CppPlugin)
foreach(test IN LISTS c_api_tests_TESTS)
  set_tests_properties("${test}" PROPERTIES TIMEOUT 1800)
endforeach()
]])
set_property(DIRECTORY .. APPEND PROPERTY TEST_INCLUDE_FILES "${timeouts}")
