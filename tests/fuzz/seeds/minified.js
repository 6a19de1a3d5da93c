var wasmImports = { /** @export */ a: invoke_v, "b": __emscripten_throw_longjmp, // A comment.
  'c': _fd_close };
wasmMemory = wasmExports["d"]; addOnInit(Module["asm"]["f"]); wasmExports["f"]();
var _setThrew = Module["_setThrew"] = wasmExports["g"], _main = wasmExports['h'];
