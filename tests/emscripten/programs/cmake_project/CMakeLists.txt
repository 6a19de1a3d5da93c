# An ordinary project with GoogleTest, which knows nothing of WebAssembly.
cmake_minimum_required(VERSION 3.25)
project(parser LANGUAGES CXX)

set(BUILD_GMOCK OFF)
add_subdirectory("${GOOGLETEST_SOURCE}" googletest EXCLUDE_FROM_ALL)

enable_testing()
add_executable(parser_tests parser_tests.cpp)
target_link_libraries(parser_tests PRIVATE GTest::gtest_main)

include(GoogleTest)
gtest_discover_tests(parser_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
