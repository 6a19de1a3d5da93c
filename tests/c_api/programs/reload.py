"""Loads the shared library, uses it and unloads it, three times. Each time it checks that the
process is as it was: the same threads, descriptors, signal handlers and memory.

Usage: reload.py LIBRARY TIER [--with-handler]

It is a process of its own, with no C++ in it, as that of a plug-in's host may be.
"""

import ctypes
import gc
import os
import signal
import sys
import time
from collections.abc import Callable
from ctypes import c_size_t, c_uint64, c_void_p
from pathlib import Path

GUEST = b"""
  (memory 1)
  (func (export "stray") (drop (i32.load (i32.const 65536))))
  (func (export "spin") (loop (br 0)))
"""
TIERS = ("auto", "interp", "jit", "stress")
C_LIBRARY = ctypes.CDLL(None)
TEN_MILLISECONDS = 10_000_000
# The C library keeps an arena and a stack for each thread that there has been at one time.
MOST_KIBIBYTES_KEPT = 512 << 10
# What Python and the dynamic loader may add to the heap in one round.
MOST_BYTES_ADDED = 2048


def status(field: str) -> str:
    lines = Path("/proc/self/status").read_text().splitlines()
    return dict(line.split(":", 1) for line in lines)[field].strip()


def address_space() -> int:
    return int(status("VmSize").removesuffix("kB"))


class HeapFigures(ctypes.Structure):
    """struct mallinfo2, whose eighth field counts the bytes that are in use."""

    _fields_ = (("before", c_size_t * 7), ("in_use", c_size_t), ("after", c_size_t * 2))


def heap_in_use() -> int:
    gc.collect()
    figures = C_LIBRARY.mallinfo2
    figures.restype = HeapFigures
    return int(figures().in_use)


def fault_handler() -> int | None:
    action = (c_void_p * 32)()  # Room for a struct sigaction, which begins with the handler.
    C_LIBRARY.sigaction(signal.SIGSEGV, None, action)
    handler: int | None = action[0]
    return handler


def caught_signals() -> set[int]:
    """Without those that the C library keeps for its threads."""
    mask = int(status("SigCgt"), 16)
    return {number for number in signal.valid_signals() if mask >> (number - 1) & 1}


def process_state() -> dict[str, object]:
    return {
        "threads": status("Threads"),
        "descriptors": sorted(path.name for path in Path("/proc/self/fd").iterdir()),
        "caught signals": caught_signals(),
        "fault handler": fault_handler(),
        "is mapped": "libbackstop" in Path("/proc/self/maps").read_text(),
    }


def use(library: ctypes.CDLL, tier: str) -> None:
    deletions: list[tuple[str, c_void_p]] = []

    def call(name: str, *arguments: object) -> c_void_p:
        function = getattr(library, name)
        function.restype = c_void_p
        return c_void_p(function(*arguments))

    def make(kind: str, name: str, *arguments: object) -> c_void_p:
        handle = call(name, *arguments)
        assert handle, last_error()
        deletions.append((f"{kind}_delete", handle))
        return handle

    def last_error() -> bytes:
        return ctypes.string_at(call("backstop_last_error"))

    def failure_of(name: bytes) -> bytes:
        func = make("wasm_extern", "backstop_instance_export", instance, name)
        make("wasm_trap", "wasm_func_call", call("wasm_extern_as_func", func), None, None)
        return last_error()

    before = process_state()
    config = call("wasm_config_new")
    call("backstop_config_set_tier", config, TIERS.index(tier))
    engine = make("wasm_engine", "wasm_engine_new_with_config", config)
    store = make("wasm_store", "wasm_store_new", engine)
    module = make("wasm_module", "backstop_module_from_text", store, GUEST, c_uint64(len(GUEST)))
    instance = make("wasm_instance", "wasm_instance_new", store, module, None, None)

    for _ in range(2):  # Under `stress`, one of the two is compiled.
        assert b"out of bounds" in failure_of(b"stray")
    make("backstop_deadline", "backstop_deadline_new", store, c_uint64(TEN_MILLISECONDS))
    assert failure_of(b"spin") == b"interrupted"

    # There must be something to take back.
    assert status("Threads") != before["threads"]
    if tier in ("jit", "stress"):
        assert call("backstop_engine_functions_compiled", engine)
        assert fault_handler() != before["fault handler"]

    # A child of `fork` has none of the library's threads, and can unload it too.
    child = os.fork()
    for name, handle in reversed(deletions):
        call(name, handle)
    if child == 0:
        os._exit(C_LIBRARY.dlclose(c_void_p(library._handle)))
    assert os.waitpid(child, 0)[1] == 0


def eventually(condition: Callable[[], bool]) -> bool:
    """The kernel may count a thread for a moment after it has been joined."""
    end = time.monotonic() + 10
    while not condition() and time.monotonic() < end:
        time.sleep(0.01)
    return condition()


def main() -> None:
    path, tier, *options = sys.argv[1:]
    received: list[int] = []
    if options:
        signal.signal(signal.SIGSEGV, lambda number, _: received.append(number))
    before = process_state()
    size_before = address_space()
    heap_sizes = []
    for _ in range(3):
        library = ctypes.CDLL(path)
        use(library, tier)
        assert C_LIBRARY.dlclose(c_void_p(library._handle)) == 0
        assert eventually(lambda: process_state() == before), (before, process_state())
        assert address_space() - size_before < MOST_KIBIBYTES_KEPT
        heap_sizes.append(heap_in_use())

        # The library's handlers for `fork` must have gone with it.
        if (child := os.fork()) == 0:
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0
        if options:
            signal.raise_signal(signal.SIGSEGV)
            assert received.pop() == signal.SIGSEGV
        print("unloaded")
    # The first round also loads the C++ library, which stays.
    assert heap_sizes[-1] - heap_sizes[-2] < MOST_BYTES_ADDED, heap_sizes


if __name__ == "__main__":
    main()
