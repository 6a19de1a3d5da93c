backstop_add_folder(api/c/include)
# Hundreds of functions that only convert their arguments: the work is done below them.
backstop_add_folder(api/c RUNS_ONCE USES api/c/include api/include HIDES api api/text LINK fmt::fmt)
