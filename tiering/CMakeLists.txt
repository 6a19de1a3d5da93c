set(tiers interp)
if(BACKSTOP_JIT)
  list(APPEND tiers jit)
else()
  file(GLOB jit_policies CONFIGURE_DEPENDS policies/*_module.cpp policies/cached_code.cpp
    policies/perf_map.cpp)
  set_source_files_properties(${jit_policies} PROPERTIES HEADER_FILE_ONLY ON)
endif()

backstop_add_folder(tiering/cache RUNS_ONCE USES runtime/module LINK OpenSSL::Crypto fmt::fmt)
backstop_add_folder(tiering USES tiering/cache runtime/exec LINK Threads::Threads)
backstop_add_folder(tiering/policies USES tiering HIDES ${tiers} LINK fmt::fmt)
backstop_add_layer(tiering ${tiers})
set_property(SOURCE policies/load.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS BACKSTOP_JIT=$<BOOL:${BACKSTOP_JIT}>)
