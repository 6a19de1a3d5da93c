# shellcheck shell=bash
# Installs what is missing and builds, for the scripts that source this file.
#
# Everything that does not come from apt lives in $cache, one folder for each package. A folder is
# complete once it holds the file .installed, which names what was asked for. Messages go to
# stderr, since stdout belongs to the program that is about to run.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/backstop

# shellcheck source=scripts/lib/script_mode.sh
source "$root/scripts/lib/script_mode.sh"

use_preset() {
  preset=$1
  if [[ $preset == release ]]; then
    build=$root/build
  else
    build=$root/build-$preset
  fi
}
use_preset "${BACKSTOP_PRESET:-release}"

say() {
  echo "backstop: $*" >&2
}

die() {
  say "$@"
  exit 1
}

# need_apt PACKAGE...
need_apt() {
  if ! command -v apt-get >/dev/null; then
    say "no apt here; assuming that the equivalents of these are installed: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>&1) != installed ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then
    return
  fi
  say "installing ${missing[*]}"
  if ((EUID != 0)); then
    as_root=(sudo)
  fi
  # One unreachable repository fails the update, but need not fail the installation.
  "${as_root[@]}" apt-get update -qq >&2 </dev/null || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# provide FOLDER INSTALLER ARGUMENT...
# Runs `INSTALLER $cache/FOLDER ARGUMENT...` unless that has succeeded before. Errors do not end an
# installer, because callers test the result: its steps are joined with &&. If it fails, the folder
# keeps what it had, which may be a stand-in for a package that conda-forge lacks for this processor.
provide() {
  local folder=$cache/$1 installer=$2
  shift 2
  if [[ -f $folder/.installed && $(<"$folder/.installed") == "$*" ]]; then
    return
  fi
  say "fetching $* into $folder"
  mkdir -p "$(dirname "$folder")"
  if [[ -f $folder/.installed ]]; then
    rm -rf "$folder.earlier"
    mv "$folder" "$folder.earlier"
  fi
  rm -rf "$folder"
  if "$installer" "$folder" "$@" >&2 </dev/null; then
    echo "$*" >"$folder/.installed"
    rm -rf "$folder.earlier"
    return
  fi
  if [[ -d $folder.earlier ]]; then
    rm -rf "$folder"
    mv "$folder.earlier" "$folder"
  fi
  return 1
}

find_conda() {
  type -P micromamba || type -P mamba || type -P conda
}

install_from_conda() {
  local prefix=$1 conda
  shift
  if ! conda=$(find_conda); then
    say "$* comes from conda-forge: put micromamba, mamba or conda on PATH"
    return 1
  fi
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

# private_apt deb|deb-src ARGUMENT...
# Runs apt-get on a private list of packages, so the system's configuration stays as it is.
private_apt() {
  local type=$1 state=$cache/apt/$1
  shift
  local options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$state/lists/partial" &&
    apt-get indextargets --no-release-info --format "$type \$(REPO_URI) \$(RELEASE) main" \
      "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" |
    sort -u >"$state/sources.list" &&
    apt-get "${options[@]}" update &&
    apt-get "${options[@]}" "$@"
}

# Unpacks these packages, but not what they depend on, with all their headers in one folder.
install_arm64_packages() {
  local -x APT_CONFIG=$1/apt.conf
  mkdir "$1" && (
    cd "$1" &&
      echo 'APT::Architecture "arm64"; APT::Architectures "arm64";' >"$APT_CONFIG" &&
      private_apt deb download "${@:2}" &&
      printf '%s\0' ./*.deb | xargs -0 -I{} dpkg-deb --extract {} . &&
      cp --recursive usr/include/aarch64-linux-gnu/. usr/include &&
      rm ./*.deb
  )
}

# Unpacks the upstream sources of a Debian package, without Debian's patches.
install_source() {
  mkdir "$1" && (
    cd "$1" &&
      private_apt deb-src source --download-only "$2" &&
      tar --extract --strip-components=1 --no-same-owner --file ./*.orig.tar.*[z2] &&
      rm ./"$2"_*
  )
}

install_sqlite_source() {
  install_source "$@" && (cd "$1" && ./configure --quiet --disable-tcl && make --silent sqlite3.c shell.c)
}

# Debian's archives of asmjit and wabt cannot be linked into a shared library.
install_position_independent() {
  local prefix=$1 package=$2
  mkdir "$prefix" && install_source "$prefix/source" "$package" &&
    cmake -S "$prefix/source" -B "$prefix/build" -G Ninja --log-level=ERROR -Wno-dev \
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_LIBDIR=lib \
      "${@:3}" >/dev/null &&
    cmake --build "$prefix/build" >/dev/null &&
    cmake --install "$prefix/build" --prefix "$prefix" >/dev/null &&
    rm -rf "$prefix/source" "$prefix/build"
}

install_from_npm() {
  mkdir "$1" && (
    cd "$1" &&
      PATH=$cache/emscripten/bin:$PATH npm pack --silent "$2" &&
      tar --extract --strip-components=1 --no-same-owner --file ./*.tgz &&
      rm ./*.tgz
  )
}

# In CI everything is needed. Elsewhere, tests skip with a remedy when something is absent.
optional() {
  if ! "$@"; then
    [[ ${CI:-} != true ]] || die "CI needs every dependency"
    say "going on without it"
  fi
}

need_build_tools() {
  need_apt g++ cmake ninja-build ccache libasmjit-dev libcli11-dev libfmt-dev libssl-dev wabt \
    libboost-context-dev libiberty-dev libdw-dev nlohmann-json3-dev libgtest-dev libgmock-dev \
    libbenchmark-dev python3
  # Debian's wabt cannot parse try_table, so a newer one is better where it can be had.
  if find_conda >/dev/null; then
    optional provide wabt install_from_conda wabt=1.0.40
    need_script_engine
  fi
}

# What the shared library needs beyond that.
need_library_tools() {
  need_apt xz-utils
  optional provide asmjit install_position_independent asmjit -DASMJIT_STATIC=ON
  if [[ ! -f $cache/wabt/.installed ]]; then
    optional provide wabt install_position_independent wabt -DBUILD_TESTS=OFF -DBUILD_TOOLS=OFF \
      -DBUILD_LIBWASM=OFF
  fi
}

# The compilers of the guest programs, and the real programs among them.
need_guest_tools() {
  need_apt make tcl bzip2 xz-utils duktape-dev googletest libstb-dev sqlite3 emscripten zsh \
    fish
  optional provide binaryen install_from_conda binaryen=121
  optional provide emscripten install_from_conda emscripten=4.0.9 nodejs=26
  optional provide emscripten-3.1.58 install_from_conda emscripten=3.1.58
  optional provide sources/lua install_source lua5.4
  optional provide sources/zlib install_source zlib
  optional provide sources/libpng install_source libpng1.6
  optional provide sources/sqlite install_sqlite_source sqlite3
  optional provide sources/yosys install_from_npm @yowasp/yosys@0.70.62-dev.1236
  need_script_packages
}

need_sanitizer_tools() {
  need_apt clang-19 libclang-rt-19-dev llvm-19
}

need_lint_tools() {
  need_apt git python3 clang-format-14 shellcheck mypy
  # Debian's clang-tidy cannot parse <ranges>, and spends most of its time on system headers.
  provide lint install_from_conda clang-tools=22 clang=22 ruff=0.16
}

configure() {
  local options=(--log-level=WARNING -S "$root" --preset "$preset" -DBACKSTOP_BUILD_TESTS=ON
    -DBACKSTOP_UNITY_BUILD=ON)
  if [[ -f $cache/wabt/.installed ]]; then
    options+=("-Dwabt_ROOT=$cache/wabt")
  fi
  if [[ -f $cache/asmjit/.installed && $preset != aarch64 ]]; then
    options+=("-Dasmjit_DIR=$cache/asmjit/lib/cmake/asmjit")
  fi
  if [[ -f $cache/quickjs/.installed ]]; then
    options+=("-Dquickjs_ROOT=$cache/quickjs")
  fi
  if command -v ccache >/dev/null; then
    options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  fi
  # Clang's precompiled headers name their folder, so ccache could not reuse anything elsewhere.
  if [[ ${CXX:-} != *clang* ]]; then
    options+=(-DBACKSTOP_PRECOMPILE_HEADERS=ON)
  fi
  if [[ ${CI:-} == true ]]; then
    options+=(-DBACKSTOP_WERROR=ON)
  fi
  # As a variable, the generator applies to a new build folder and leaves an existing one alone.
  CMAKE_GENERATOR=Ninja cmake "${options[@]}" >/dev/null
}

# build_targets [TARGET...]
build_targets() {
  # With paths relative to the checkout, a fresh clone finds the objects of an earlier one. The
  # sloppiness is what ccache needs to work with precompiled headers.
  CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 \
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime \
    cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}" >&2
}

# run_tests [CTEST_OPTION...]
run_tests() {
  (cd "$root" && ctest --preset "$preset" --parallel "$(nproc)" "$@")
}
