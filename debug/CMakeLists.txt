find_package(nlohmann_json REQUIRED)

backstop_add_folder(debug RUNS_ONCE USES runtime/module
  LINK nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
backstop_add_layer(debug runtime)
