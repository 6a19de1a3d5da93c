# Read by ctest. Makes a test of each script on each tier, for the project's own scripts, for the
# official suite in BACKSTOP_SPEC_SUITE, and for the proposals in BACKSTOP_SPEC_PROPOSALS.

set(tiers interp)
if(spec_has_jit)
  list(APPEND tiers jit auto stress)
endif()
list(GET tiers -1 most_demanding_tier)

# A test that lacks a tool or its data is skipped, but in CI it fails.
function(skip_if_printed test text)
  if(NOT "$ENV{CI}" STREQUAL "true")
    set_tests_properties("${test}" PROPERTIES SKIP_REGULAR_EXPRESSION "${text}")
  endif()
endfunction()

# Stands in for tests whose scripts are missing.
function(add_remedy_test test remedy)
  add_test(${test} "${spec_cmake}" -E echo "${remedy}")
  set_tests_properties(${test} PROPERTIES LABELS spec FAIL_REGULAR_EXPRESSION "${remedy}")
  skip_if_printed(${test} "${remedy}")
endfunction()

function(add_script_test test script may_be_unparsable)
  add_test("${test}" ${spec_runner} ${ARGN} "${script}")
  set_tests_properties("${test}" PROPERTIES
    LABELS spec TIMEOUT 300 ENVIRONMENT BACKSTOP_CHECK_JIT=1)
  if(may_be_unparsable)
    skip_if_printed("${test}" "libwabt cannot parse this script")
  endif()
endfunction()

# Sets `scripts` to those below `folder`, taking the .json where a .wast has been converted.
function(find_scripts folder)
  file(GLOB_RECURSE found RELATIVE "${folder}" "${folder}/*.json" "${folder}/*.wast")
  # In a checkout of WebAssembly/testsuite these hold what is not part of Wasm 3.0.
  list(FILTER found EXCLUDE REGEX "^(proposals|custom)/[^/]*(/|\\.wast$|\\.json$)|^\\.")
  foreach(script IN LISTS found)
    if(script MATCHES "^(.*)\\.json$")
      list(REMOVE_ITEM found "${CMAKE_MATCH_1}.wast")
    endif()
  endforeach()
  set(scripts "${found}" PARENT_SCOPE)
endfunction()

# Each script runs on every tier, and on `collecting_tiers` with a collection at every allocation. It
# is also compiled with false profiles, since few of its functions get hot enough to have true ones.
function(add_script_tests group folder may_be_unparsable collecting_tiers)
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE "\\.[a-z]+$" "" name "${script}")
    # A converted script may have a folder of its own name.
    get_filename_component(stem "${name}" NAME)
    string(REPLACE "${stem}/${stem}" "${stem}" name "${name}")
    foreach(tier IN LISTS tiers)
      add_script_test("spec/${group}/${name}/${tier}" "${folder}/${script}" ${may_be_unparsable}
        --tier=${tier})
    endforeach()
    if(spec_has_jit)
      set(test "spec/${group}/${name}/profiled")
      add_script_test("${test}" "${folder}/${script}" ${may_be_unparsable} --tier=jit)
      set_tests_properties("${test}" PROPERTIES
        ENVIRONMENT "BACKSTOP_CHECK_JIT=1;BACKSTOP_FALSE_PROFILES=1")
    endif()
    foreach(tier IN LISTS collecting_tiers)
      add_script_test("spec/${group}/${name}/${tier}-collecting" "${folder}/${script}"
        ${may_be_unparsable} --tier=${tier} --collect-at-every-allocation)
    endforeach()
  endforeach()
endfunction()

# With too little address space for a guard, compiled code checks each access itself. A sanitizer
# needs more than that for itself.
function(add_unguarded_tests folder)
  set(limited sh -c [[ulimit -v 6000000 && exec "$@"]] sh "${spec_runner}")
  execute_process(COMMAND ${limited} --help RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT spec_has_jit OR NOT status EQUAL 0)
    return()
  endif()
  set(spec_runner ${limited})
  list(FILTER scripts INCLUDE REGEX "address|align|load|store|memory_(trap|copy|fill|init)")
  foreach(script IN LISTS scripts)
    get_filename_component(name "${script}" NAME_WE)
    add_script_test("spec/official/${name}/unguarded" "${folder}/${script}" ON --tier=jit)
  endforeach()
endfunction()

set(own_folder "${CMAKE_CURRENT_LIST_DIR}/scripts")
find_scripts("${own_folder}")
if(spec_wabt_has_exnref)
  add_script_tests(own "${own_folder}" OFF "${tiers}")
else()
  add_script_tests(own "${own_folder}" ON "${tiers}")
endif()

set(scripts "")
if(NOT "$ENV{BACKSTOP_SPEC_SUITE}" STREQUAL "")
  # ctest has left the folder in which it was started.
  get_filename_component(suite "$ENV{BACKSTOP_SPEC_SUITE}" ABSOLUTE BASE_DIR "$ENV{PWD}")
  find_scripts("${suite}")
endif()
if(scripts)
  add_script_tests(official "${suite}" ON ${most_demanding_tier})
  add_unguarded_tests("${suite}")
else()
  add_remedy_test(spec/official "Set BACKSTOP_SPEC_SUITE to a checkout of WebAssembly/testsuite")
endif()

foreach(proposal threads wide-arithmetic)
  set(scripts "")
  if(NOT "$ENV{BACKSTOP_SPEC_PROPOSALS}" STREQUAL "")
    get_filename_component(proposals "$ENV{BACKSTOP_SPEC_PROPOSALS}" ABSOLUTE BASE_DIR "$ENV{PWD}")
    find_scripts("${proposals}/${proposal}")
  endif()
  if(scripts)
    add_script_tests(${proposal} "${proposals}/${proposal}" ON "")
  else()
    add_remedy_test(spec/${proposal}
      "Set BACKSTOP_SPEC_PROPOSALS to a folder that has the ${proposal} scripts")
  endif()
endforeach()
