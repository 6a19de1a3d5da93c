"""Calls every function of the C API with NULL or zero for each argument."""

import ctypes

from tests.c_api.library import Function, c_functions, shared_library
from tests.support.guest_case import GuestCase

MOST_PARAMETERS = 6
# A null reference is a value, a trap needs neither a store nor a message, and 0 is WASM_I32.
NEEDS_NOTHING = (
    *("wasm_trap_new", "backstop_trap_new", "backstop_exit_new"),
    *("wasm_valtype_new", "wasm_functype_new", "backstop_tagtype_new"),
)


def accepts_null(function: Function, references: set[str]) -> bool:
    name = function.name
    return (
        function.parameters == "void"
        or name in NEEDS_NOTHING
        or name.endswith(("_delete", "_same"))
        or "_as_" in name
        or name.removesuffix("_copy") in references
    )


class NullArguments(GuestCase):
    def test_each_function_takes_them_or_says_what_is_wrong(self) -> None:
        library = ctypes.CDLL(str(shared_library()))
        library.backstop_last_error.restype = ctypes.c_char_p
        functions = c_functions()
        self.assertGreater(len(functions), 300)
        references = {f.name.removesuffix("_same") for f in functions if f.name.endswith("_same")}
        for function in functions:
            with self.subTest(function.name):
                library.backstop_clear_error()
                getattr(library, function.name)(*[None] * MOST_PARAMETERS)
                error = library.backstop_last_error().decode()
                if accepts_null(function, references):
                    self.assertEqual(error, "")
                else:
                    self.assertRegex(error, r"^the .* is NULL$")
