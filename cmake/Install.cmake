# What `cmake --install` and `cpack` deliver. An installation can be moved as a whole.

include(CMakePackageConfigHelpers)

install(TARGETS backstop backstop_c EXPORT backstop-targets)
install(FILES ${bundled_archives} DESTINATION "${bundle_folder}")
foreach(folder IN LISTS public_header_folders c_header_folders)
  install(DIRECTORY "${folder}/" TYPE INCLUDE)
endforeach()
install(FILES LICENSE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/backstop")
set(has_shared OFF)
if(TARGET backstop_shared)
  set(has_shared ON)
  install(TARGETS backstop_shared EXPORT backstop-shared-targets)
  install(EXPORT backstop-shared-targets NAMESPACE backstop:: DESTINATION "${package_folder}")
endif()
configure_file(cmake/backstop-config.cmake.in package/backstop-config.cmake @ONLY)
write_basic_package_version_file(package/backstop-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(EXPORT backstop-targets NAMESPACE backstop:: DESTINATION "${package_folder}")
install(FILES
  "${PROJECT_BINARY_DIR}/package/backstop-config.cmake"
  "${PROJECT_BINARY_DIR}/package/backstop-config-version.cmake"
  DESTINATION "${package_folder}")

function(backstop_install_pc pc_name pc_summary pc_requires pc_libs)
  file(RELATIVE_PATH pc_includedir
    "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file(cmake/backstop.pc.in package/${pc_name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/package/${pc_name}.pc"
    DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

# The archive is named in full, since -lbackstop would take the shared library.
set(pc_static "\${libdir}/libbackstop.a${pc_bundled_archives} -pthread")
if(asmjit_type STREQUAL "SHARED_LIBRARY")
  string(APPEND pc_static " -lasmjit")
endif()
list(TRANSFORM cxx_runtime PREPEND -l OUTPUT_VARIABLE pc_cxx_runtime)
list(JOIN pc_cxx_runtime " " pc_cxx_runtime)
backstop_install_pc(backstop "C++ API, static" "fmt libcrypto" "${pc_static}")
backstop_install_pc(backstop-c "C API, static" "fmt libcrypto"
  "\${libdir}/libbackstop_c.a ${pc_static} ${pc_cxx_runtime}")
if(has_shared)
  backstop_install_pc(backstop-shared "C++ and C API, shared" "" "-L\${libdir} -lbackstop")
endif()

if(TARGET wasm-run)
  install(TARGETS wasm-run)
  install(FILES cli/wasm-run.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
  install(FILES cli/completion/wasm-run.bash RENAME wasm-run
    DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
  install(FILES cli/completion/wasm-run.zsh RENAME _wasm-run
    DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
  install(FILES cli/completion/wasm-run.fish
    DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The Backstop project")
  set(CPACK_PACKAGE_VENDOR "The Backstop project")
  set(CPACK_PACKAGE_DESCRIPTION
    "Runs C and C++ that throws and longjmps, in every encoding that toolchains
emit, without JavaScript. Contains wasm-run and the libraries for C++ and C.")
  set(CPACK_SYSTEM_NAME "linux-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  if(NOT CMAKE_CROSSCOMPILING)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  endif()
  # This also has dpkg run ldconfig.
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ${has_shared})
  # Only the static libraries need these.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libdw1, libfmt-dev, libssl-dev")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
