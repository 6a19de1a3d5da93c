# The tests ask the library which tiers there are.
target_link_libraries(cli_tests PRIVATE backstop::backstop)
