// Error.captureStackTrace. QuickJS's `stack` has only frames; this one begins with the error, as
// V8's does, and asks Error.prepareStackTrace if the script has set that.
"use strict";

const native = require("../native.js");
const { tidy } = require("./uncaught.js");

const framePattern = /^\s*at (?<name>.*) \((?<file>.*?)(?::(?<line>\d+):(?<column>\d+))?\)$/;

function callSiteOf(frame) {
  const { name, file, line, column } = framePattern.exec(frame)?.groups ?? {};
  return {
    getFunctionName: () => (name === "<anonymous>" ? null : name),
    getFileName: () => file,
    getLineNumber: () => Number(line),
    getColumnNumber: () => Number(column),
    // QuickJS does not record these.
    getThis: () => undefined,
    getTypeName: () => null,
    getMethodName: () => null,
    isEval: () => file === "<input>",
    isNative: () => false,
    toString: () => frame.replace(/^\s*at /, ""),
  };
}

/**
 * @param {object} target
 * @param {Function} [above] The frames up to its innermost one are left out.
 */
function capture(target, above) {
  const all = tidy(native.backtrace());
  const last = above ? all.findIndex((frame) => frame.startsWith(`    at ${above.name} (`)) : -1;
  const frames = all.slice(last + 1);
  const prepare = Reflect.get(Error, "prepareStackTrace");
  const value =
    typeof prepare === "function"
      ? prepare(target, frames.map(callSiteOf))
      : [Error.prototype.toString.call(target), ...frames].join("\n");
  Object.defineProperty(target, "stack", { value, writable: true, configurable: true });
}

module.exports = { capture };
