// Finding and loading modules of both kinds. The files that it names are written first.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { basename, dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";

import { run } from "./check.cjs";

const manifest = {
  name: "dual",
  exports: {
    ".": { import: "./for-import.mjs", require: "./for-require.js" },
    "./parts/*": "./lib/*.js",
  },
  imports: { "#own": "./lib/one.js" },
};
const files = {
  "node_modules/dual/package.json": JSON.stringify(manifest),
  "node_modules/dual/for-import.mjs": "export default 'imported';",
  "node_modules/dual/for-require.js": "module.exports = ['required', require('#own')];",
  "node_modules/dual/lib/one.js": "module.exports = 1;",
  "node_modules/@scope/old/package.json": '{"main": "lib"}',
  "node_modules/@scope/old/lib/index.js": "exports.one = require('dual/parts/one');",
  "data.json": '\ufeff{"a": 1}',
  "a b.js": "\ufeff// A mark, and two characters at each line's end.\r\nexports.name = 'a b';\r\n",
  "ping.js": "exports.early = 1; exports.seen = require('./pong').seen;",
  "pong.js": "exports.seen = Object.keys(require('./ping'));",
  "untyped.js": "export const isModule = true;",
  "order.mjs": "import './first.mjs'; import { seen as was } from './second.cjs'; export { was };",
  "first.mjs": "globalThis.first = 'has run';",
  "second.cjs": "exports.seen = globalThis.first;",
  "bare.mjs": "export { default as dual } from 'dual'; export * as old from '@scope/old';",
  "waits.mjs": "export const value = await Promise.resolve(3);",
  "throws.mjs": "throw new RangeError('at the top');",
  "lacks.mjs": "import './circle.mjs'; import './absent.mjs';",
  "circle.mjs": "import './lacks.mjs';",
  "outer.mjs": "import code from './inner.cjs'; export { code };",
  "inner.cjs": "try { require('./outer.mjs'); } catch (error) { module.exports = error.code; }",
};
const root = resolve(mkdtempSync("modules-"));
for (const [name, text] of Object.entries(files)) {
  mkdirSync(dirname(`${root}/${name}`), { recursive: true });
  writeFileSync(`${root}/${name}`, text);
}
const require = createRequire(`${root}/`);
const load = (name) => import(pathToFileURL(`${root}/${name}`));

run({
  meta() {
    assert.equal(basename(import.meta.filename), "modules.mjs");
    assert.equal(import.meta.resolve("./modules.mjs"), import.meta.url);
  },

  files() {
    assert.deepEqual(require("./data"), { a: 1 });
    assert.equal(require("./a b").name, "a b");
    assert.deepEqual(require("./ping").seen, ["early"]);
    assert.equal(require("./ping"), require.cache[require.resolve("./ping.js")].exports);
    assert.throws(() => require("absent"), { code: "MODULE_NOT_FOUND", message: /'absent'/ });
  },

  "resolving from other folders"() {
    const paths = [root, `${root}/node_modules/dual/lib`];
    assert.equal(require.resolve("./one", { paths }), `${paths[1]}/one.js`);
    assert.equal(require.resolve(`${root}/ping`, { paths: [] }), `${root}/ping.js`);
    assert.throws(() => require.resolve("./absent", { paths }), { code: "MODULE_NOT_FOUND" });
  },

  "a script can step into require"() {
    const { _load, _resolveFilename } = Module;
    Module._load = (name, ...rest) => (name === "made-up" ? 7 : _load(name, ...rest));
    Module._resolveFilename = (name, ...rest) =>
      _resolveFilename(name.replace(/^~/, root), ...rest);
    assert.deepEqual([require("made-up"), require("~/data")], [7, { a: 1 }]);
    Object.assign(Module, { _load, _resolveFilename });
    const file = require.resolve("./ping.js");
    assert.equal(_load("./ping.js", { id: file, filename: file, paths: [] }), require(file));
    assert.equal(_resolveFilename(file), file);
  },

  async packages() {
    assert.deepEqual(require("dual"), ["required", 1]);
    assert.throws(() => require("dual/lib/one.js"), { code: "ERR_PACKAGE_PATH_NOT_EXPORTED" });
    const { dual, old } = await load("bare.mjs");
    assert.deepEqual([dual, old.one, old.default], ["imported", 1, require("@scope/old")]);
  },

  async "each kind can load the other"() {
    assert.equal((await load("order.mjs")).was, "has run");
    assert.equal((await load("a b.js")).name, "a b");
    assert.equal(require("./untyped.js").isModule, true);
    assert.equal((await load("waits.mjs")).value, 3);
    assert.equal((await load("outer.mjs")).code, "ERR_REQUIRE_CYCLE_MODULE");
    assert.equal((await import("data:text/javascript,export default 4")).default, 4);
  },

  async failures() {
    await assert.rejects(load("lacks.mjs"), { code: "ERR_MODULE_NOT_FOUND" });
    await assert.rejects(load("circle.mjs"));
    await assert.rejects(load("lacks.mjs"), { code: "ERR_MODULE_NOT_FOUND" });
    await assert.rejects(load("throws.mjs"), RangeError);
    await assert.rejects(load("throws.mjs"), RangeError);
  },
});
