// Modules, instances, and the values that pass between them and a script.
const assert = require("node:assert/strict");
const { bytesOf, instantiate, run } = require("./check.cjs");

const pageSize = 65536;
const counter = new WebAssembly.Global({ value: "i64", mutable: true }, 5n);
let mixed;
const mix = (...values) => {
  mixed = values;
  return { valueOf: () => 0.1 };
};
const host = { mix, pair: () => new Set([1, 2n]), base: 7, counter };

run({
  values() {
    const guest = instantiate("entities", host);
    const object = {};
    assert.equal(guest.add(2 ** 31 - 1, "1"), -(2 ** 31));
    assert.deepEqual(guest.echo(2n ** 63n, 0.1, null), [-(2n ** 63n), Math.fround(0.1), null]);
    assert.equal(BigInt.asUintN(64, guest.echo(-1n, 0, null)[0]), 2n ** 64n - 1n);
    assert.equal(guest.echo(0n, 0, object)[2], object);
    assert.equal(guest.mix(2 ** 32 - 1, 2n ** 63n, 0.1), Math.fround(0.1));
    assert.deepEqual(mixed, [-1, -(2n ** 63n), Math.fround(0.1), NaN]);
    assert.deepEqual(guest.pair(), [1, 2n]);
    assert.throws(() => guest.echo(1, 0, null), TypeError);
    assert.throws(guest.vector, TypeError);
  },

  globals() {
    assert.equal(instantiate("entities", host).count(), 7);
    assert.equal(counter.value, 6n);
    assert.throws(() => (new WebAssembly.Global({ value: "i32" }).value = 1), TypeError);
  },

  memory() {
    const { memory, load, grow } = instantiate("entities", host);
    const first = memory.buffer;
    new Uint8Array(first)[9] = 42;
    assert.equal(load(9), 42);
    assert.throws(() => first.transfer(), TypeError);
    assert.equal(grow(), 1);
    assert.equal(first.byteLength, 0);
    const second = memory.buffer;
    assert.equal(memory.grow(1), 2);
    assert.deepEqual([second.byteLength, memory.buffer.byteLength], [0, 3 * pageSize]);
    assert.equal(new Uint8Array(memory.buffer)[9], 42);
    assert.throws(() => memory.grow(1), RangeError);
  },

  table() {
    const { table, add, load } = instantiate("entities", host);
    assert.deepEqual([table.get(0), table.get(1)], [add, null]);
    assert.equal(table.grow(1, load), 2);
    assert.equal(table.get(2), load);
    assert.throws(() => table.set(0, () => {}), TypeError);
    assert.throws(() => table.get(3), RangeError);
  },

  async compiling() {
    const bytes = bytesOf("entities");
    const { module, instance } = await WebAssembly.instantiate(bytes, { host });
    assert.equal(instance.exports.add(1, 2), 3);
    assert.deepEqual(WebAssembly.Module.exports(module)[0], { name: "memory", kind: "memory" });
    assert.equal(WebAssembly.Module.imports(module)[2].kind, "global");
    assert.equal(WebAssembly.validate(bytes), true);
    assert.equal(WebAssembly.validate(bytes.subarray(0, 20)), false);
    await assert.rejects(WebAssembly.compile(bytes.subarray(0, 20)), WebAssembly.CompileError);
  },

  async streaming() {
    const url = `data:application/wasm;base64,${bytesOf("entities").toString("base64")}`;
    const { instance } = await WebAssembly.instantiateStreaming(fetch(url), { host });
    assert.equal(instance.exports.add(1, 2), 3);
    await assert.rejects(WebAssembly.compileStreaming(bytesOf("entities")), TypeError);
  },

  linking() {
    assert.throws(() => instantiate("entities", { ...host, pair: 1 }), /LinkError.*pair/);
    assert.throws(() => instantiate("entities", { ...host, counter: 1n }), WebAssembly.LinkError);
    assert.throws(() => instantiate("entities", null), TypeError);
  },
});
