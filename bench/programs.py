"""The benchmark programs. Their rounds are chosen so that each takes a second or two on Node."""

import dataclasses
import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scripts.lib import libraries
from scripts.lib.cache import ROOT, file_digest, key_of
from scripts.lib.toolchain import Encoding, Program, Target, build, cached, installed, run_tool

GUESTS = ROOT / "bench/guests"
ALL_ENCODINGS = (Encoding.LEGACY, Encoding.EXNREF, Encoding.INVOKE)
PEERS = ("node", "cranelift", "llvm")

# A memory that grows would need an import which Wasmer lacks. The names are for profilers.
LINK_FLAGS = ("-sSTACK_SIZE=2MB", "-sINITIAL_MEMORY=128MB", "--profiling-funcs")


@dataclass(frozen=True)
class Benchmark:
    name: str
    # The file to run for an encoding, in the glue form or the standalone form.
    build: Callable[[Encoding, bool], Path]
    arguments: tuple[str, ...] = ()
    # Becomes the last argument.
    rounds: int | None = None
    stdin: Path | None = None
    # HOST::GUEST pairs.
    folders: Callable[[], list[str]] = list
    # What can run it besides wasm-run.
    others: tuple[str, ...] = ("native", *PEERS)
    # False for a ready-made module, which has one encoding only.
    from_source: bool = True
    # Times the compilation of the whole module.
    compile_all: bool = False


@dataclass(frozen=True)
class BenchmarkSet:
    name: str
    benchmarks: list[Benchmark]
    # Every peer takes exnref, so by default all run the same module.
    encodings: tuple[Encoding, ...] = (Encoding.EXNREF,)
    shows_memory: bool = False


def compiled(
    main: Path, *needs: Callable[[], Program], wasm_flags: tuple[str, ...] = ()
) -> Callable[[Encoding, bool], Path]:
    def build_as(encoding: Encoding, glue: bool) -> Path:
        program = libraries.program_with(main, *(need() for need in needs), link_flags=LINK_FLAGS)
        flags = () if encoding is Encoding.NATIVE else wasm_flags
        return build(program, Target(encoding, glue, ("-O2", *flags)))

    return build_as


def sqlite_without_files() -> Program:
    sqlite = libraries.sqlite()
    return dataclasses.replace(sqlite, compile_flags=(*sqlite.compile_flags, "-DSQLITE_OS_OTHER"))


def _small_files(encoding: Encoding, _glue: bool) -> Path:
    # The standalone form cannot open files.
    return compiled(GUESTS / "small_files.c")(encoding, encoding is not Encoding.NATIVE)


def threaded(
    main: Path, *needs: Callable[[], Program], malloc: str = "dlmalloc"
) -> Callable[[Encoding, bool], Path]:
    """Only the glue form has threads. The pool lets Node start them from a busy main thread."""

    def build_as(encoding: Encoding, _glue: bool) -> Path:
        link_flags = (*LINK_FLAGS, "-sPTHREAD_POOL_SIZE=4", "-sEXIT_RUNTIME", f"-sMALLOC={malloc}")
        program = libraries.program_with(main, *(need() for need in needs), link_flags=link_flags)
        return build(program, Target(encoding, glue=True, flags=("-O2", "-pthread")))

    return build_as


def assembled(source: Path) -> Callable[[Encoding, bool], Path]:
    """Binaryen reads the GC instructions, and merges in what the source imports from workload."""

    def build_as(_encoding: Encoding, _glue: bool) -> Path:
        merge = installed("binaryen/bin/wasm-merge")
        shared = GUESTS / "workload.wat"
        features = ("gc", "reference-types", "bulk-memory", "tail-call")
        options = ["--debuginfo", *(f"--enable-{feature}" for feature in features)]
        module = f"{source.stem}.wasm"
        folder = cached(
            source.stem,
            key_of(file_digest(source), file_digest(shared), options),
            lambda to: run_tool(
                [merge, *options, source, "main", shared, "workload", "-o", to / module]
            ),
        )
        return folder / module

    return build_as


def unpacked(archive: Path) -> Path:
    return cached(
        archive.stem, file_digest(archive), lambda to: run_tool(["tar", "xf", archive, "-C", to])
    )


def yosys_folders() -> list[str]:
    share = unpacked(libraries.yosys().with_name("yosys-resources.0.tar"))
    return [f"{share}::/share", f"{GUESTS}::/design"]


def clang_module() -> Path:
    return installed("sources/clang/gen/llvm.core.wasm", "bench/run installs it")


def clang_folders() -> list[str]:
    headers = unpacked(clang_module().with_name("llvm-resources.tar"))
    return [f"{headers}::/usr", f"{GUESTS}::/source"]


_throw = compiled(GUESTS / "throw.cpp")
_lua = compiled(ROOT / "tests/guests/lua_host.c", libraries.lua)
_duktape = compiled(GUESTS / "duktape_host.c", libraries.duktape)
_json_errors = compiled(GUESTS / "json_errors.cpp", libraries.nlohmann_json)
_json = compiled(GUESTS / "json_plain.cpp", libraries.nlohmann_json)
_sqlite = compiled(GUESTS / "sqlite_queries.c", sqlite_without_files)
_zlib = compiled(GUESTS / "zlib_round_trip.c", libraries.zlib)
_with_simd = functools.partial(compiled, wasm_flags=("-msimd128",))
_simd = _with_simd(GUESTS / "vector_kernels.c")
_with_gc = functools.partial(Benchmark, others=("node",), from_source=False)
_trees = functools.partial(_with_gc, build=assembled(GUESTS / "trees.wat"))
_yosys = functools.partial(
    Benchmark, build=lambda _encoding, _glue: libraries.yosys(), others=("node",), from_source=False
)
_threads = functools.partial(
    Benchmark, build=threaded(GUESTS / "threads.cpp"), others=("native", "node")
)
# An exception is allocated, and the default allocator has one lock for all threads.
_unlocked = functools.partial(_threads, build=threaded(GUESTS / "threads.cpp", malloc="mimalloc"))
_SYNTHESIS = ("-Q", "-T", "-p", "read_verilog /design/filter.v; synth -top filter -noabc")

SETS = [
    BenchmarkSet(
        "throwing",
        [
            Benchmark("throw-1", _throw, ("1",), 700_000),
            Benchmark("throw-10", _throw, ("10",), 200_000),
            Benchmark("throw-100", _throw, ("100",), 20_000),
            Benchmark("rethrow-10", compiled(GUESTS / "rethrow.cpp"), ("10",), 70_000),
            Benchmark("longjmp-10", compiled(GUESTS / "longjmp.c"), ("10",), 1_000_000),
            Benchmark("lua-pcall", _lua, rounds=1_000_000, stdin=GUESTS / "lua_pcall.lua"),
            Benchmark("lua-yield", _lua, rounds=700_000, stdin=GUESTS / "lua_yield.lua"),
            Benchmark("duktape-throw", _duktape, rounds=200_000, stdin=GUESTS / "duktape_throw.js"),
            Benchmark("json-errors", _json_errors, rounds=100_000),
        ],
        encodings=ALL_ENCODINGS,
    ),
    BenchmarkSet(
        "plain",
        [
            Benchmark("lua", _lua, rounds=60, stdin=GUESTS / "lua_plain.lua"),
            Benchmark("duktape", _duktape, rounds=80, stdin=GUESTS / "duktape_plain.js"),
            Benchmark("sqlite", _sqlite, rounds=10),
            Benchmark("zlib", _zlib, rounds=30),
            Benchmark("json", _json, rounds=80),
            Benchmark("ray-tracer", compiled(GUESTS / "ray_tracer.cpp"), rounds=200),
            Benchmark("simd", _simd, rounds=2000),
        ],
    ),
    BenchmarkSet(
        "varied",
        [
            Benchmark("containers", compiled(GUESTS / "containers.cpp"), rounds=60),
            Benchmark("images", compiled(GUESTS / "images.c", libraries.stb), rounds=20),
            Benchmark("images-simd", _with_simd(GUESTS / "images.c", libraries.stb), rounds=20),
            Benchmark("numerics", compiled(GUESTS / "numerics.cpp"), rounds=1000),
            Benchmark("numerics-simd", _with_simd(GUESTS / "numerics.cpp"), rounds=1000),
        ],
    ),
    BenchmarkSet(
        "mixed",
        [
            Benchmark("tree-walker", compiled(GUESTS / "tree_walker.cpp"), rounds=500),
            Benchmark("bignum", compiled(GUESTS / "bignum.c"), rounds=100),
            Benchmark("regex", compiled(GUESTS / "log_search.cpp"), rounds=200),
            Benchmark("sat-solver", compiled(GUESTS / "sat_solver.cpp"), rounds=150),
        ],
    ),
    # Never profiled or tuned for, so that they show what a change does to other programs.
    BenchmarkSet(
        "unseen",
        [
            Benchmark("block-sorter", compiled(GUESTS / "block_sorter.c"), rounds=60),
            Benchmark("typesetter", compiled(GUESTS / "typesetter.cpp"), rounds=300),
        ],
    ),
    BenchmarkSet(
        "large",
        [
            _yosys("yosys-version", arguments=("-V",)),
            _yosys("yosys-synth", arguments=_SYNTHESIS, folders=yosys_folders),
            _yosys("yosys-compile", arguments=("-V",), others=("cranelift",), compile_all=True),
            Benchmark(
                "clang",
                lambda _encoding, _glue: clang_module(),
                ("clang++", "-O2", "-S", "-o", "-", "/source/word_count.cpp"),
                folders=clang_folders,
                others=("node",),
                from_source=False,
            ),
        ],
        shows_memory=True,
    ),
    BenchmarkSet(
        "files",
        [Benchmark("small-files", _small_files, rounds=100_000, others=("native", "node"))],
        encodings=(Encoding.INVOKE,),
    ),
    BenchmarkSet(
        "threads",
        [
            _threads("create-join", arguments=("create", "1"), rounds=10_000),
            _threads("mutex", arguments=("mutex", "2"), rounds=5_000_000),
            _threads("condition", arguments=("condition", "2"), rounds=50_000),
            _unlocked("throw-alone", arguments=("throw", "1"), rounds=2_000_000),
            _unlocked("throw-in-pair", arguments=("throw", "2"), rounds=2_000_000),
            _threads("throw-alone-dlmalloc", arguments=("throw", "1"), rounds=1_000_000),
            _threads("throw-in-pair-dlmalloc", arguments=("throw", "2"), rounds=1_000_000),
            Benchmark(
                "parallel-zlib",
                threaded(GUESTS / "parallel_zlib.c", libraries.zlib),
                rounds=300,
                others=("native", "node"),
            ),
        ],
    ),
    BenchmarkSet(
        "gc",
        [
            _trees("trees", arguments=("19",), rounds=5_000),
            _trees("trees-4x-garbage", arguments=("19",), rounds=20_000),
            _trees("trees-4x-live", arguments=("21",), rounds=5_000),
            _with_gc("dictionary", assembled(GUESTS / "dictionary.wat"), ("100000",), 2_000),
            _with_gc("lists", assembled(GUESTS / "lists.wat"), ("100000",), 25),
        ],
        shows_memory=True,
    ),
]
