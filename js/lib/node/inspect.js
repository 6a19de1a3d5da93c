// `util.inspect` and `util.format`: Node's own code as the kept library publishes it, taught what it
// cannot see of QuickJS's errors and promises.
"use strict";

const kept = require("kept/node-inspect-extracted/dist/inspect.js");

const { tidy } = require("../core/uncaught.js");
const native = require("../native.js");

const { custom } = kept.inspect;

/** A copy whose `stack` begins with the message, as it does in V8. */
function inspectError() {
  const heading = Error.prototype.toString.call(this);
  const frames = typeof this.stack === "string" ? this.stack : "";
  const hasHeading = !frames.startsWith("    at ") && frames !== "";
  const stack = [...(hasHeading ? [] : [heading]), ...tidy(frames)].join("\n");
  const copy = Object.setPrototypeOf(new Error(), Object.getPrototypeOf(this));
  return Object.defineProperties(copy, {
    ...Object.getOwnPropertyDescriptors(this),
    stack: { value: stack, writable: true, configurable: true },
    [custom]: { value: undefined },
  });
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
