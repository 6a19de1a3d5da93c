# Each NAME_fuzzer.cpp is a libFuzzer target. Without BACKSTOP_FUZZ they are compiled but not
# linked, so that they keep up with the code.

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(backstop_fuzz_support STATIC ${support_sources})
backstop_set_warnings(backstop_fuzz_support)
target_link_libraries(backstop_fuzz_support PUBLIC backstop_emscripten backstop_test_support fmt::fmt)

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM fuzzer)
  if(BACKSTOP_FUZZ)
    add_executable(${fuzzer} ${source})
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${fuzzer} OBJECT ${source})
  endif()
  backstop_set_warnings(${fuzzer})
  target_link_libraries(${fuzzer} PRIVATE backstop_runtime)
endforeach()

target_link_libraries(compile_fuzzer PRIVATE backstop_interp $<TARGET_NAME_IF_EXISTS:backstop_jit>)
target_link_libraries(emscripten_fuzzer PRIVATE backstop_fuzz_support)
target_link_libraries(system_calls_fuzzer PRIVATE backstop_fuzz_support)
target_link_options(system_calls_fuzzer PRIVATE LINKER:--wrap=ppoll)
