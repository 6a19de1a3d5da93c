backstop_add_layer(jit PUBLIC backstop_runtime PRIVATE asmjit::asmjit fmt::fmt)
