# Each NAME_fuzzer.cpp is a libFuzzer target. Without BACKSTOP_FUZZ they are compiled but not
# linked, so that they keep up with the code.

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
