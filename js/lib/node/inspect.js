// `util.inspect` and `util.format`: Node's own code as the kept library publishes it, taught what it
// cannot see of QuickJS's errors and promises.
"use strict";

const kept = require("kept/node-inspect-extracted/dist/inspect.js");

const { adopt } = require("../core/traces.js");
const native = require("../native.js");

const { custom } = kept.inspect;

/** Given the error itself, the library goes on as if there were no hook. */
function inspectError() {
  adopt(this);
  return this;
}

function inspectPromise(depth, options) {
  const [state, result] = native.inspectPromise(this) ?? ["pending"];
  if (state === "pending" || depth < 0) {
    return state === "pending" ? "Promise { <pending> }" : "[Promise]";
  }
  const shown = kept.inspect(result, { ...options, depth: depth - 1 });
  return `Promise { ${state === "rejected" ? "<rejected> " : ""}${shown} }`;
}

/** @type {[object, Function][]} */
const hooks = [
  [Error.prototype, inspectError],
  [Promise.prototype, inspectPromise],
];
for (const [prototype, value] of hooks) {
  Reflect.defineProperty(prototype, custom, { value, writable: true, configurable: true });
}

const { format, formatWithOptions, inspect, stripVTControlCharacters } = kept;

module.exports = { format, formatWithOptions, inspect, stripVTControlCharacters };
