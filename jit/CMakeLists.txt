backstop_add_layer(jit PUBLIC backstop_runtime PRIVATE asmjit::asmjit fmt::fmt)

# Clang 19 blames the caller of std::stable_sort for a deprecated function inside libstdc++ 12.
set_property(SOURCE regalloc/bundles.cpp APPEND PROPERTY
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
