# The build enforces the layering. Each source folder, subfolders too, is a target whose headers are
# visible only to the folders that name it, and a folder can name only those declared before it. So
# an include that runs the wrong way does not compile, and no cycle can be declared.

function(backstop_set_warnings target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${BACKSTOP_WERROR}>:-Werror>)
endfunction()

# Sets `result` to an include directory in which the headers of `folder`, and no others, have the
# paths that they have in the project.
function(backstop_make_view folder result)
  string(REPLACE "/" "." name "${folder}")
  set(view "${PROJECT_BINARY_DIR}/layers/${name}")
  file(REMOVE_RECURSE "${view}")
  file(MAKE_DIRECTORY "${view}/${folder}")
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
    "${PROJECT_SOURCE_DIR}/${folder}/*.h" "${PROJECT_SOURCE_DIR}/${folder}/*.def")
  foreach(header IN LISTS headers)
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${header}" "${view}/${header}" SYMBOLIC)
  endforeach()
  set(${result} "${view}" PARENT_SCOPE)
endfunction()

# The interface target through which a folder is seen.
function(backstop_headers_of folder result)
  string(REPLACE "/" "." name "${folder}")
  set(${result} backstop_headers.${name} PARENT_SCOPE)
endfunction()

# For code that runs once for each guest: optimising it fully costs more than it ever saves.
function(backstop_optimize_lightly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# The sources of a folder use much the same templates, which are then instantiated and optimised
# once. So no two of them may give one name to different things. One with options of its own stays
# apart.
function(backstop_compile_as_one target)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${BACKSTOP_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# backstop_add_folder(<folder> [RUNS_ONCE] [USES <folders>...] [HIDES <folders>...] [LINK <libraries>...])
# Compiles the sources directly in <folder>, which is named from the project's root. They see the
# headers of the folders after USES and HIDES; its own users see only those after USES.
function(backstop_add_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "RUNS_ONCE" "" "USES;HIDES;LINK")
  foreach(kind USES HIDES)
    set(headers_${kind} "")
    foreach(used IN LISTS arg_${kind})
      backstop_headers_of(${used} used_headers)
      if(NOT TARGET ${used_headers})
        message(FATAL_ERROR "${folder}/ cannot include ${used}/, which is not declared before it")
      endif()
      list(APPEND headers_${kind} ${used_headers})
    endforeach()
  endforeach()

  backstop_headers_of(${folder} headers)
  add_library(${headers} INTERFACE)
  target_link_libraries(${headers} INTERFACE ${headers_USES})
  if(folder MATCHES "/include$")
    # Public headers are included as <backstop/...>.
    set(view "${PROJECT_SOURCE_DIR}/${folder}")
  else()
    backstop_make_view(${folder} view)
  endif()
  target_include_directories(${headers} INTERFACE "${view}")
  set_property(DIRECTORY APPEND PROPERTY layer_headers ${headers})

  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
  if(sources)
    string(REPLACE "/" "." objects "backstop_objects.${folder}")
    add_library(${objects} OBJECT ${sources})
    backstop_set_warnings(${objects})
    backstop_use_headers(${objects} standard)
    backstop_compile_as_one(${objects})
    if(arg_RUNS_ONCE)
      backstop_optimize_lightly(${objects})
    endif()
    target_link_libraries(${objects} PRIVATE ${headers} ${headers_HIDES} ${arg_LINK})
    set_property(DIRECTORY APPEND PROPERTY layer_objects $<TARGET_OBJECTS:${objects}>)
    set_property(DIRECTORY APPEND PROPERTY layer_libraries ${arg_LINK})
  endif()
endfunction()

# backstop_add_layer(<name> [<layers below>...])
# Gathers the folders that this directory has added into the static library backstop_<name>, which
# tests link. backstop::backstop holds the objects of every layer.
function(backstop_add_layer name)
  foreach(part headers objects libraries)
    get_directory_property(${part} layer_${part})
  endforeach()
  list(TRANSFORM ARGN PREPEND backstop_ OUTPUT_VARIABLE below)
  add_library(backstop_${name} STATIC EXCLUDE_FROM_ALL ${objects})
  set_target_properties(backstop_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_compile_features(backstop_${name} PUBLIC cxx_std_20)
  target_link_libraries(backstop_${name} PUBLIC ${headers} ${below} PRIVATE ${libraries})
  set_property(GLOBAL APPEND PROPERTY backstop_objects ${objects})
endfunction()

# Lets a program include the headers of its own folder.
function(backstop_see_folder target folder)
  backstop_make_view(${folder} view)
  target_include_directories(${target} PRIVATE "${view}")
endfunction()
