backstop_add_layer(interp PUBLIC backstop_runtime)

# A handler ends by calling the next one. Unless those calls become jumps the stack overflows, so
# the handlers are optimised in every configuration, and no sanitizer may put guards in their frames.
set(handler_options -O2 -foptimize-sibling-calls -fno-stack-protector -fno-math-errno -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND handler_options --param=asan-stack=0)
  # Both ways out of a branch keep a jump of their own, which the processor predicts better.
  list(APPEND handler_options -fno-crossjumping -fno-tree-tail-merge)
endif()
file(GLOB handler_sources CONFIGURE_DEPENDS handlers/*.cpp)
set_property(SOURCE ${handler_sources} PROPERTY COMPILE_OPTIONS ${handler_options})

# Elsewhere the vectoriser only sends pairs of registers on a detour.
list(FILTER handler_sources EXCLUDE REGEX "vector_handlers")
set_property(SOURCE ${handler_sources} APPEND PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)
