# A project of its own that embeds Backstop. Copy this folder anywhere, then either
#   cmake -B build                              with an installed package, or
#   cmake -B build -DBACKSTOP_GIT_URL=URL       to fetch Backstop and build it along.
cmake_minimum_required(VERSION 3.25)
project(backstop_embed_examples LANGUAGES CXX)

if(BACKSTOP_GIT_URL)
  include(FetchContent)
  set(BACKSTOP_GIT_TAG HEAD CACHE STRING "The revision of Backstop to fetch")
  FetchContent_Declare(backstop GIT_REPOSITORY "${BACKSTOP_GIT_URL}" GIT_TAG "${BACKSTOP_GIT_TAG}")
  FetchContent_MakeAvailable(backstop)
elseif(NOT TARGET backstop::backstop)
  find_package(backstop 0.1 REQUIRED)
endif()

enable_testing()

# Builds NAME.cpp, and adds a test that with these arguments it prints NAME.expected and succeeds.
function(add_example name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE backstop::backstop)
  add_test(NAME embed/${name}
    COMMAND bash -o pipefail -c "\"$@\" | diff ${name}.expected -"
      bash $<TARGET_FILE:${name}> ${ARGN}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

add_example(first_call)
add_example(exceptions)
add_example(request_loop)

# Lua's sources, built with emcc as the guide to libraries shows.
set(LUA_GUEST "" CACHE FILEPATH "The lua.js for lua_host to run")
if(LUA_GUEST)
  add_example(lua_host "${LUA_GUEST}")
else()
  add_executable(lua_host lua_host.cpp)
  target_link_libraries(lua_host PRIVATE backstop::backstop)
endif()
add_example(plugin_host
  plugins/throws.wat plugins/traps.wat plugins/loops.wat plugins/doubles.wat)

# The hosts in C and in Python. The second needs the shared library, and the first prefers it.
enable_language(C)
set(c_library backstop::c)
if(TARGET backstop::shared)
  set(c_library backstop::shared)
  add_test(NAME embed/python_host
    COMMAND bash -o pipefail -c "python3 python_host.py \"$1\" | diff python_host.expected -"
      bash $<TARGET_FILE:backstop::shared>
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endif()
add_executable(c_host c_host.c)
target_link_libraries(c_host PRIVATE ${c_library})
add_test(NAME embed/c_host
  COMMAND bash -o pipefail -c "\"$1\" | diff c_host.expected -" bash $<TARGET_FILE:c_host>
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
