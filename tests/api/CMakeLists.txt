find_package(Python3 REQUIRED COMPONENTS Interpreter)

# The code of the embedding guide, linked as an embedder would link it.
set(guide "${PROJECT_SOURCE_DIR}/docs/embedding.md")
add_custom_command(OUTPUT guide.cpp
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/extract_guide.py" "${guide}" guide.cpp
  DEPENDS extract_guide.py "${guide}"
  VERBATIM)
add_executable(guide_tests guide.cpp)
backstop_set_warnings(guide_tests)
target_compile_options(guide_tests PRIVATE -O0)
target_link_libraries(guide_tests PRIVATE backstop::backstop GTest::gtest_main)
gtest_discover_tests(guide_tests TEST_PREFIX api/ DISCOVERY_MODE PRE_TEST PROPERTIES LABELS api)
