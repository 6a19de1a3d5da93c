// The imports that a module's compile options supply.
const assert = require("node:assert/strict");
const { bytesOf, run } = require("./check.cjs");

const options = { builtins: ["js-string"], importedStringConstants: "constants" };

run({
  async "builtins and constants"() {
    const { module, instance } = await WebAssembly.instantiate(bytesOf("strings"), {}, options);
    assert.deepEqual(WebAssembly.Module.imports(module), []);
    assert.equal(instance.exports.length("four"), 4);
    assert.equal(instance.exports.code(1), "é".charCodeAt(0));
    assert.throws(() => instance.exports.code(5), WebAssembly.RuntimeError);
    assert.throws(() => instance.exports.length(4), WebAssembly.RuntimeError);
  },

  "a constant must be a global"() {
    const wrong = { importedStringConstants: "wasm:js-string" };
    assert.equal(WebAssembly.validate(bytesOf("strings"), wrong), false);
  },
});
