target_link_libraries(jit_tests PRIVATE backstop_generator)

# The allocator is tested on the instructions of whichever back end is built.
set_property(SOURCE regalloc_test.cpp TARGET_DIRECTORY jit_tests APPEND PROPERTY COMPILE_DEFINITIONS
  BACKSTOP_PROCESSOR=${jit_processor}
  "BACKSTOP_INSTRUCTIONS_HEADER=\"jit/${jit_processor}/instructions.h\"")
