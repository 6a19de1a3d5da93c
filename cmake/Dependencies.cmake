# Libraries that the product links. Nothing is downloaded here.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
if(BACKSTOP_JIT)
  find_package(asmjit REQUIRED)
endif()
include(Wabt)
