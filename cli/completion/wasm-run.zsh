#compdef wasm-run

_arguments -S -A '-*' \
  '--tier=[what runs the code]:tier:(auto interp jit stress)' \
  '--invoke=[call an export and print its results]:export name: ' \
  '--check[validate the module, and do not run it]' \
  '--check-link[say whether it would link, and what is missing]' \
  '--js[run the module as JavaScript]' \
  '--argv0=[the name that the guest has for itself]:name: ' \
  '--trap-unknown-imports[let missing functions link, and trap when called]' \
  '--compile-all[compile every function before the start]' \
  '--no-cache[neither use nor keep the compiled code of other runs]' \
  '*--dir=[grant a directory]:directory:_files -/' \
  '*--dir-ro=[grant a directory for reading only]:directory:_files -/' \
  '(-A --allow-all)'{-A,--allow-all}'[trust the guest with all that node would give it]' \
  '--cwd=[start the guest in this directory]:directory:_files -/' \
  '*--env=[set a variable, or pass one on]:variable:_parameters -g "*export*"' \
  '--timeout=[stop after this long]:duration: ' \
  '--fuel=[stop after so many calls and loop rounds]:number: ' \
  '--max-memory=[limit memories, tables and heap together]:size: ' \
  '--max-stack=[limit the call stack]:size: ' \
  '--max-threads=[limit the threads besides the main one]:number: ' \
  '--trace-unwind[print each throw, each frame left and each catch]' \
  '*--dump=[print each function that is compiled]:listing:(ir asm)' \
  '--stats[print where the time went]' \
  '--profile=[sample the stacks of the guest into a file]:file:_files' \
  '--perf-map[name compiled functions for perf]' \
  '(- *)--help[print the help]' \
  '(- *)--version[print the version]' \
  '1:module:_files -g "*.(wasm|wat|js)"' \
  '*:guest argument:_files'
