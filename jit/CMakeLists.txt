backstop_add_folder(jit/ir USES runtime/numeric LINK fmt::fmt)
backstop_add_folder(jit/ir/translate USES jit/ir runtime/exec)
backstop_add_folder(jit/opt USES jit/ir)
backstop_add_folder(jit/regalloc USES jit/ir LINK fmt::fmt)
backstop_add_folder(jit/code USES jit/regalloc runtime/exec)
backstop_add_folder(jit/backend USES jit/code LINK asmjit::asmjit)
backstop_add_folder(jit/${jit_processor} USES jit/backend LINK asmjit::asmjit fmt::fmt)
backstop_add_folder(jit/${jit_processor}/select USES jit/${jit_processor} LINK asmjit::asmjit)
# Nothing outside the processor's folder sees it: jit/code/target.h is all that is known of one.
backstop_add_folder(jit USES jit/code HIDES jit/ir/translate jit/opt LINK fmt::fmt)
backstop_add_layer(jit runtime)

# Clang 19 blames the caller of std::stable_sort for a deprecated function inside libstdc++ 12.
set_property(SOURCE regalloc/bundles.cpp APPEND PROPERTY
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
