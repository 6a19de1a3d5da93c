# What `cmake --install` and `cpack` deliver. An installation can be moved as a whole.

include(CMakePackageConfigHelpers)

install(TARGETS backstop EXPORT backstop-targets)
install(FILES ${bundled_archives} DESTINATION "${bundle_folder}")
foreach(folder IN LISTS public_header_folders)
  install(DIRECTORY "${folder}/" TYPE INCLUDE)
endforeach()
install(FILES LICENSE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/backstop")
configure_file(cmake/backstop-config.cmake.in package/backstop-config.cmake @ONLY)
write_basic_package_version_file(package/backstop-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(EXPORT backstop-targets NAMESPACE backstop:: DESTINATION "${package_folder}")
install(FILES
  "${PROJECT_BINARY_DIR}/package/backstop-config.cmake"
  "${PROJECT_BINARY_DIR}/package/backstop-config-version.cmake"
  DESTINATION "${package_folder}")

file(RELATIVE_PATH pc_includedir
  "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
if(asmjit_type STREQUAL "SHARED_LIBRARY")
  set(pc_shared_libraries "-lasmjit")
endif()
configure_file(cmake/backstop.pc.in package/backstop.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/backstop.pc"
  DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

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
emit, without JavaScript. Contains wasm-run and the C++ embedding library.")
  set(CPACK_SYSTEM_NAME "linux-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Only embedding needs these.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libfmt-dev, libssl-dev")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
