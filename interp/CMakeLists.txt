backstop_add_layer(interp PUBLIC backstop_runtime)

# A handler ends by calling the next one. Unless those calls become jumps the stack overflows, so
# the handlers are optimised in every configuration, and no sanitizer may put guards in their frames.
set(handler_options -O2 -foptimize-sibling-calls -fno-stack-protector -fno-math-errno -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND handler_options --param=asan-stack=0)
endif()
file(GLOB handler_sources CONFIGURE_DEPENDS handlers/*.cpp)
set_source_files_properties(${handler_sources} PROPERTIES COMPILE_OPTIONS "${handler_options}")
