backstop_add_folder(emscripten/c/include USES api/c/include)
backstop_add_folder(emscripten/c RUNS_ONCE USES emscripten/c/include emscripten/include api/c)
