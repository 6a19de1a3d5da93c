# shellcheck shell=bash disable=SC2154
# What script mode needs, for setup.sh, which defines $cache and the installers.

# The libraries that are embedded in wasm-run, with all that they use. js/pack/Pack.cmake says
# which of their files.
script_libraries=(@pkgjs/parseargs@0.11.0 base64-js@1.5.1 buffer@6.0.3 events@3.3.0 ieee754@1.2.1
  node-inspect-extracted@3.3.4 path-browserify@1.0.1 punycode@2.3.1 readable-stream@4.8.0
  resolve.exports@2.0.4 string_decoder@1.3.0 tr46@5.1.1 web-streams-polyfill@4.5.1
  webidl-conversions@7.0.0 whatwg-url@14.2.0)

# The published packages that CI runs, and the others that tests/js and bench/ know.
tested_packages=(sql.js@1.17.0 @electric-sql/pglite@0.6.4 @jspawn/qpdf-wasm@0.0.2)
further_packages=(pyodide@314.0.8 z3-solver@5.2.0 @ffmpeg/core@0.12.10 stockfish@17.1.0
  @wasm-fmt/clang-format@23.1.0 @duckdb/duckdb-wasm@1.32.0)

# Puts conda-forge's Node and npm on PATH.
need_node() {
  provide node install_from_conda nodejs=26 && PATH=$cache/node/bin:$PATH
}

# Installs these packages and what they depend on, and runs none of their scripts.
install_npm_tree() {
  mkdir "$1" && (
    { command -v npm >/dev/null || need_node; } &&
      npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$@"
  )
}

need_script_engine() {
  need_apt zlib1g-dev
  optional provide quickjs install_from_conda quickjs=2025.09.13
  optional provide script-libraries install_npm_tree "${script_libraries[@]}"
}

need_script_packages() {
  optional provide packages/tested install_npm_tree "${tested_packages[@]}"
  if [[ -n ${BACKSTOP_FULL_MATRIX:-} ]]; then
    need_further_script_packages
  fi
}

need_further_script_packages() {
  optional provide packages/further install_npm_tree "${further_packages[@]}"
}

need_script_linters() {
  need_node
  provide script-lint install_npm_tree eslint@10.16.0 @eslint/js@10.0.1 globals@17.14.0 \
    prettier@3.6.2 typescript@7.0.2
}
