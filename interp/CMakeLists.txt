backstop_add_folder(interp USES runtime/exec)
backstop_add_folder(interp/handlers USES interp)
backstop_add_folder(interp/translator USES interp/handlers)
backstop_add_layer(interp runtime)

# A handler ends by calling the next one. Unless those calls become jumps the stack overflows, so
# the handlers are optimised in every configuration, and no sanitizer may add work to the end of one.
set(handler_options -O2 -foptimize-sibling-calls -fno-stack-protector -fno-math-errno -ffp-contract=off)
# These checks would take the address of the registers.
list(APPEND handler_options -fno-sanitize=null,alignment,object-size,pointer-overflow)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND handler_options --param=asan-stack=0 --param=tsan-instrument-func-entry-exit=0)
  # Both ways out of a branch keep a jump of their own, which the processor predicts better.
  list(APPEND handler_options -fno-crossjumping -fno-tree-tail-merge)
else()
  list(APPEND handler_options -mllvm -asan-stack=0 -mllvm -tsan-instrument-func-entry-exit=0)
endif()
file(GLOB handler_sources CONFIGURE_DEPENDS handlers/*.cpp)
set_property(SOURCE ${handler_sources} PROPERTY COMPILE_OPTIONS ${handler_options})
set_property(SOURCE ${handler_sources} PROPERTY SKIP_PRECOMPILE_HEADERS ON)

# Thousands of sequences of steps that the other files instrument and describe already.
set_property(SOURCE handlers/fused_scalar_handlers.cpp handlers/fused_vector_handlers.cpp
  APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=address,undefined -g0)

# Outside vector instructions the vectoriser only sends pairs of registers on a detour.
list(FILTER handler_sources EXCLUDE REGEX "vector_handlers")
set_property(SOURCE ${handler_sources} APPEND PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)
