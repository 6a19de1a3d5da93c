find_package(Python3 REQUIRED COMPONENTS Interpreter)

# The code of the embedding guides, linked as an embedder would link it.
set(guides embedding.md libraries.md tasks.md)
list(TRANSFORM guides PREPEND "${PROJECT_SOURCE_DIR}/docs/")
add_custom_command(OUTPUT guide.cpp
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/extract_guide.py" guide.cpp ${guides}
  DEPENDS extract_guide.py ${guides}
  VERBATIM)
add_executable(guide_tests guide.cpp)
backstop_set_warnings(guide_tests)
target_compile_options(guide_tests PRIVATE -O0)
target_link_libraries(guide_tests PRIVATE backstop::backstop GTest::gtest_main)
gtest_discover_tests(guide_tests TEST_PREFIX api/ DISCOVERY_MODE PRE_TEST PROPERTIES LABELS api)
