add_dependencies(spec-tests_tests spec-runner)
