"""Builds Lua as a library for the example host and the benchmark, and prints its path."""

import dataclasses
from pathlib import Path

from scripts.lib import libraries
from scripts.lib.toolchain import Encoding, Target, build

FUNCTIONS = (
    "malloc free luaL_newstate luaL_openlibs luaL_loadstring luaL_checklstring lua_close "
    "lua_getglobal lua_setglobal lua_pcallk lua_pushcclosure lua_pushinteger lua_pushstring "
    "lua_tointegerx lua_tolstring"
)


def build_lua_library() -> Path:
    exports = ",".join(f"_{name}" for name in FUNCTIONS.split())
    flags = ("--no-entry", f"-sEXPORTED_FUNCTIONS={exports}")
    library = dataclasses.replace(libraries.lua(), link_flags=flags)
    return build(library, Target(Encoding.INVOKE, glue=True))


if __name__ == "__main__":
    print(build_lua_library())
