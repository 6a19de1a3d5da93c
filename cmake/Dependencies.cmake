# Libraries that the product links. Nothing is downloaded here.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
# Loading the shared library would add a third to the time of a small module.
if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED OPENSSL_USE_STATIC_LIBS)
  set(OPENSSL_USE_STATIC_LIBS ON)
endif()
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
if(BACKSTOP_JIT)
  find_package(asmjit REQUIRED)
endif()
include(Wabt)
