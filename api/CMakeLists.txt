backstop_add_layer(api
  PUBLIC Threads::Threads
  PRIVATE backstop_interp $<TARGET_NAME_IF_EXISTS:backstop_jit> backstop_runtime backstop_wabt
    fmt::fmt)
target_include_directories(backstop_api PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
set_property(SOURCE engine.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS BACKSTOP_VERSION="${PROJECT_VERSION}")
set_property(SOURCE tiering.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS BACKSTOP_JIT=$<BOOL:${BACKSTOP_JIT}>)
if(NOT BACKSTOP_JIT)
  file(GLOB jit_policies CONFIGURE_DEPENDS compiled/*.cpp)
  set_source_files_properties(${jit_policies} PROPERTIES HEADER_FILE_ONLY ON)
endif()
