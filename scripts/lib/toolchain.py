"""Builds C and C++ guest programs, natively and with Emscripten.

Objects and programs stay in the user's cache folder under the hash of their sources, headers, flags
and compiler, so each is built once on a machine, whichever checkout or process asks for it.
"""

import enum
import fcntl
import functools
import os
import platform
import shutil
import subprocess
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scripts.lib.cache import CACHE, ROOT, file_digest, key_of


class MissingError(Exception):
    """A tool or a source package is absent. The message gives the remedy."""


class BuildError(Exception):
    """A compiler failed. The message is its command and its output."""


class Encoding(enum.Enum):
    """How throw and longjmp are compiled."""

    NATIVE = "native"
    LEGACY = "legacy"
    EXNREF = "exnref"
    INVOKE = "invoke"


class Release(enum.Enum):
    """A release of Emscripten, and where it is installed."""

    CURRENT = "emscripten"  # conda-forge's 4.0.9
    OLDER = "emscripten-3.1.58"  # conda-forge's
    DEBIAN = "/usr"  # 3.1.6 in Debian 12


def _default_release() -> Release:
    has_current = (CACHE / Release.CURRENT.value / "bin/emcc").exists()
    return Release.CURRENT if has_current else Release.DEBIAN


DEFAULT_RELEASE = _default_release()


@dataclass(frozen=True)
class Program:
    name: str
    sources: tuple[Path, ...]
    includes: tuple[Path, ...] = ()
    compile_flags: tuple[str, ...] = ()
    # For Emscripten alone. A file named here does not count as an input of the cache.
    link_flags: tuple[str, ...] = ()

    @property
    def is_cpp(self) -> bool:
        return any(source.suffix != ".c" for source in self.sources)


@dataclass(frozen=True)
class Target:
    encoding: Encoding
    # The glue form (-o x.js) rather than the standalone form (-o x.wasm).
    glue: bool = False
    # For compiling and for linking.
    flags: tuple[str, ...] = ("-O2",)
    release: Release = DEFAULT_RELEASE

    def __str__(self) -> str:
        form = ["glue"] if self.glue else []
        release = [] if self.release is Release.CURRENT else [self.release.name.lower()]
        return " ".join([self.encoding.value, *form, *self.flags, *release])


NATIVE = Target(Encoding.NATIVE)


def installed(relative: str | Path, remedy: str = "scripts/test installs it") -> Path:
    """A path below the cache folder, or an absolute one, which must exist."""
    path = CACHE / relative
    if not path.exists():
        raise MissingError(f"{path} was not found: {remedy}")
    return path


def emscripten_tool(name: str, release: Release = DEFAULT_RELEASE) -> Path:
    """emcc, emcmake, node and so on. Run them in emscripten_environment()."""
    return installed(f"{release.value}/bin/{name}")


def require_current_release() -> None:
    """For what depends on how Emscripten 4 behaves."""
    emscripten_tool("emcc", Release.CURRENT)


def emscripten_root(release: Release = DEFAULT_RELEASE) -> Path:
    """The folder of emcc.py."""
    if release is Release.DEBIAN:
        return installed("/usr/share/emscripten")
    return emscripten_tool("emcc", release).resolve().parent


def emscripten_tests(release: Release = DEFAULT_RELEASE) -> Path:
    return installed(emscripten_root(release) / ("tests" if release is Release.DEBIAN else "test"))


def emscripten_environment(release: Release = DEFAULT_RELEASE) -> dict[str, str]:
    path = f"{emscripten_tool('emcc', release).parent}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    if release is Release.CURRENT:
        # The binaryen in Emscripten's own prefix is too old to link at -O2.
        environment["EM_BINARYEN_ROOT"] = str(installed("binaryen"))
    if release is Release.DEBIAN:
        # Only Debian's own build of Node looks there by itself.
        environment["NODE_PATH"] = "/usr/share/nodejs"
    return environment


def run_tool(command: Sequence[str | Path], environment: dict[str, str] | None = None) -> str:
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        message = f"{' '.join(map(str, command))}\n{result.stdout}{result.stderr}"
        if environment is not None and DEFAULT_RELEASE is Release.DEBIAN:
            raise MissingError(f"this needs Emscripten 4, from conda-forge: {message}")
        raise BuildError(message)
    return result.stdout


def cached(name: str, key: str, produce: Callable[[Path], object]) -> Path:
    """The folder that `produce` filled for this key, now or earlier."""
    folder = CACHE / "guests" / f"{name}-{key}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    complete = folder / ".complete"
    with folder.with_name(f".{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            produce(folder)
            complete.touch()
    return folder


def _headers_digest(paths: Iterable[Path]) -> str:
    return key_of(*(file_digest(path) for path in sorted(paths) if path.suffix in (".h", ".hpp")))


def isolated_headers(folder: Path) -> Path:
    """An include folder with only a copy of `folder`: Emscripten must not see /usr/include."""
    key = _headers_digest(folder.rglob("*"))
    return cached(folder.name, key, lambda view: shutil.copytree(folder, view / folder.name))


def encoding_flags(
    encoding: Encoding, is_cpp: bool, release: Release = DEFAULT_RELEASE
) -> list[str]:
    match encoding:
        case Encoding.NATIVE:
            # AArch64's defaults would give other results than WebAssembly's.
            is_aarch64 = platform.machine() == "aarch64"
            return ["-fsigned-char", "-ffp-contract=off"] if is_aarch64 else []
        case Encoding.INVOKE:
            return ["-fexceptions"] if is_cpp else []
    flags = ["-fwasm-exceptions", "-sSUPPORT_LONGJMP=wasm"]
    if release is Release.CURRENT:
        flags.insert(1, f"-sWASM_LEGACY_EXCEPTIONS={int(encoding is Encoding.LEGACY)}")
    elif encoding is Encoding.EXNREF:
        raise MissingError("exnref needs Emscripten 4: scripts/test installs it if there is conda")
    return flags


@functools.cache
def _compiler_identity(native: bool, release: Release) -> str:
    if native:
        return run_tool(["gcc", "--version"])
    if release is not Release.CURRENT:
        return key_of(release.value, file_digest(emscripten_root(release) / "emcc.py"))
    return key_of(emscripten_root(release).name, file_digest(installed("binaryen/.installed")))


def _make(target: Target, is_cpp: bool, words: list[str], inputs: list[str], output: str) -> Path:
    """Runs the compiler on `words`, unless it has made `output` from the same inputs before."""
    native = target.encoding is Encoding.NATIVE

    def produce(folder: Path) -> None:
        tail = [*words, "-o", str(folder / output)]
        if native:
            run_tool(["g++" if is_cpp else "gcc", *tail])
        else:
            compiler = emscripten_tool("em++" if is_cpp else "emcc", target.release)
            environment = emscripten_environment(target.release)
            run_tool([compiler, "-Wno-version-check", *tail], environment)

    key = key_of(_compiler_identity(native, target.release), output, words, inputs)
    return cached(f"{Path(output).stem}-{target.encoding.value}", key, produce) / output


def _compile(source: Path, program: Program, target: Target, flags: list[str]) -> Path:
    words = ["-c", str(source), *flags, *program.compile_flags, f"-ffile-prefix-map={ROOT}/="]
    inputs = [file_digest(source), _headers_digest(source.parent.iterdir())]
    for folder in program.includes:
        words.append(f"-I{folder}")
        inputs.append(_headers_digest(folder.rglob("*")))
    return _make(target, source.suffix != ".c", words, inputs, f"{source.stem}.o")


def _suit_debian(program: Program, target: Target) -> tuple[Program, Target]:
    """What comes nearest in Emscripten 3.1.6, whose standalone form cannot use -fexceptions."""
    link_flags = tuple(flag.replace("-sSTACK_SIZE", "-sTOTAL_STACK") for flag in program.link_flags)
    needs_glue = target.encoding is Encoding.INVOKE and program.is_cpp
    return replace(program, link_flags=link_flags), replace(target, glue=target.glue or needs_glue)


def build(program: Program, target: Target) -> Path:
    """The executable, the standalone .wasm, or the glue form's .js with its .wasm beside it."""
    if target.release is Release.DEBIAN and target.encoding is not Encoding.NATIVE:
        program, target = _suit_debian(program, target)
    flags = [*encoding_flags(target.encoding, program.is_cpp, target.release), *target.flags]
    objects = [str(_compile(source, program, target, flags)) for source in program.sources]
    if target.encoding is Encoding.NATIVE:
        return _make(target, program.is_cpp, [*objects, *flags, "-lm"], [], program.name)
    output = program.name + (".js" if target.glue else ".wasm")
    return _make(target, program.is_cpp, [*objects, *flags, *program.link_flags], [], output)
