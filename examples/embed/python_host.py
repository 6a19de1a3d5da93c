"""A host in Python, which needs nothing but ctypes and the shared library.

Usage: python3 python_host.py [PATH_OF_LIBRARY]
"""

import ctypes
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from ctypes import POINTER, c_bool, c_char_p, c_int32, c_int64, c_size_t, c_uint8, c_uint64
from ctypes import c_void_p as pointer
from typing import Any

GUEST = b"""
  (import "host" "show" (func $show (param i32)))
  (func (export "count_down") (param $n i32) (result i32)
    (loop $again
      (call $show (local.get $n))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $n))
  (func (export "invert") (param i32) (result i32)
    (i32.div_s (i32.const 1) (local.get 0)))
  (func (export "spin") (param i32) (result i32)
    (loop (br 0))
    (unreachable))
"""
WASM_I32 = 0
NANOSECONDS_PER_SECOND = 10**9


class Bits(ctypes.Union):
    _fields_ = (("i32", c_int32), ("i64", c_int64))


class Value(ctypes.Structure):
    _fields_ = (("kind", c_uint8), ("of", Bits))


class Values(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("data", POINTER(Value)))


class Vector(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("data", pointer))


Callback = ctypes.CFUNCTYPE(pointer, POINTER(Values), POINTER(Values))

# The result of each function that is used, and then its parameters.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "backstop_last_error": (c_char_p,),
    "wasm_engine_new": (pointer,),
    "wasm_store_new": (pointer, pointer),
    "wasm_valtype_new": (pointer, c_uint8),
    "wasm_valtype_vec_new": (None, POINTER(Vector), c_size_t, pointer),
    "wasm_functype_new": (pointer, POINTER(Vector), POINTER(Vector)),
    "wasm_func_new": (pointer, pointer, pointer, Callback),
    "wasm_func_as_extern": (pointer, pointer),
    "wasm_extern_as_func": (pointer, pointer),
    "wasm_func_call": (pointer, pointer, POINTER(Values), POINTER(Values)),
    "backstop_module_from_text": (pointer, pointer, c_char_p, c_size_t),
    "backstop_linker_new": (pointer, pointer),
    "backstop_linker_define": (c_bool, pointer, c_char_p, c_char_p, pointer),
    "backstop_linker_instantiate": (pointer, pointer, pointer, pointer),
    "backstop_instance_export": (pointer, pointer, c_char_p),
    "backstop_deadline_new": (pointer, pointer, c_uint64),
}

library = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libbackstop.so.0")
for function_name, (result_type, *parameter_types) in SIGNATURES.items():
    getattr(library, function_name).restype = result_type
    getattr(library, function_name).argtypes = parameter_types


class WasmError(Exception):
    """Whatever failed last in the library."""

    def __init__(self) -> None:
        super().__init__(library.backstop_last_error().decode())


@contextmanager
def owned(kind: str, handle: int | None) -> Iterator[int]:
    """Deletes an object of the library afterwards, or raises the reason why there is none."""
    if handle is None:
        raise WasmError
    try:
        yield handle
    finally:
        getattr(library, f"{kind}_delete")(pointer(handle))


class Guest:
    """An instance of GUEST in a store of its own, which lasts as long as `stack`."""

    def __init__(self, stack: ExitStack, show: Callable[[int], None]) -> None:
        def keep(kind: str, handle: int | None) -> int:
            return stack.enter_context(owned(kind, handle))

        engine = keep("wasm_engine", library.wasm_engine_new())
        self.store = keep("wasm_store", library.wasm_store_new(engine))

        params, results = Vector(), Vector()
        library.wasm_valtype_vec_new(params, 1, (pointer * 1)(library.wasm_valtype_new(WASM_I32)))
        signature = keep("wasm_functype", library.wasm_functype_new(params, results))
        # The library holds only its address, so Python must keep it.
        self.callback = Callback(lambda args, _: show(args.contents.data[0].of.i32))
        func = keep("wasm_func", library.wasm_func_new(self.store, signature, self.callback))

        linker = keep("backstop_linker", library.backstop_linker_new(self.store))
        if not library.backstop_linker_define(
            linker, b"host", b"show", library.wasm_func_as_extern(func)
        ):
            raise WasmError
        module = keep(
            "wasm_module", library.backstop_module_from_text(self.store, GUEST, len(GUEST))
        )
        self.instance = keep(
            "wasm_instance", library.backstop_linker_instantiate(linker, module, None)
        )

    def call(self, name: str, argument: int, seconds: float = 10) -> int:
        """Calls an export that takes and returns an i32, for no longer than `seconds`."""
        args = Values(1, ctypes.pointer(Value(WASM_I32, Bits(argument))))
        results = Values(1, ctypes.pointer(Value()))
        limit = int(seconds * NANOSECONDS_PER_SECOND)
        export = library.backstop_instance_export(self.instance, name.encode())
        with (
            owned("wasm_extern", export),
            owned("backstop_deadline", library.backstop_deadline_new(self.store, limit)),
        ):
            if trap := library.wasm_func_call(library.wasm_extern_as_func(export), args, results):
                with owned("wasm_trap", trap):
                    raise WasmError
        return int(results.data[0].of.i32)


def main() -> None:
    with ExitStack() as stack:
        guest = Guest(stack, show=lambda number: print("the guest shows", number))
        print("count_down returned", guest.call("count_down", 3))
        for name, seconds in (("invert", 10), ("spin", 0.01), ("absent", 10)):
            try:
                guest.call(name, 0, seconds)
            except WasmError as error:
                print(f"{name} failed: {error}")


if __name__ == "__main__":
    main()
