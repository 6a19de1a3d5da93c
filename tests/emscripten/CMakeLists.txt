# Some GoogleTest cases here build guests, and the first run on a machine also builds Emscripten's
# system libraries. CTest reads this after it has discovered the cases.
set(timeouts "${CMAKE_CURRENT_BINARY_DIR}/timeouts.cmake")
file(CONFIGURE OUTPUT "${timeouts}" @ONLY CONTENT [[
foreach(test IN LISTS emscripten_tests_TESTS)
  set_tests_properties("${test}" PROPERTIES TIMEOUT 1800)
endforeach()
]])
set_property(DIRECTORY .. APPEND PROPERTY TEST_INCLUDE_FILES "${timeouts}")
