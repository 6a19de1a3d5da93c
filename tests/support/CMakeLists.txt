add_library(backstop_test_support STATIC environment.cpp files.cpp process.cpp wat.cpp)
backstop_set_warnings(backstop_test_support)
target_link_libraries(backstop_test_support PUBLIC GTest::gtest PRIVATE backstop_wabt)

# Tests include their helpers as "tests/<folder>/...", and the layers only by linking them.
set(view "${PROJECT_BINARY_DIR}/layers/tests")
file(MAKE_DIRECTORY "${view}")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/tests" "${view}/tests" SYMBOLIC)
target_include_directories(backstop_test_support PUBLIC "${view}")

# Only this one file learns the paths, so that the others compile alike in every checkout.
set_source_files_properties(environment.cpp PROPERTIES COMPILE_DEFINITIONS
  "BACKSTOP_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BACKSTOP_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")
