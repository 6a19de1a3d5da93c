// `util`.
"use strict";

const { refusals, requireFunction } = require("../core/errors.js");
const { defineLazily } = require("../core/lazy.js");
const { TextDecoder, TextEncoder } = require("../web/encoding.js");
const process = require("./process.js");

function promisify(original) {
  requireFunction(original, "original");
  function promised(...args) {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (error, value) => (error ? reject(error) : resolve(value)));
    });
  }
  return original[promisify.custom] ?? promised;
}
promisify.custom = Symbol.for("nodejs.util.promisify.custom");

function callbackify(original) {
  return function (...args) {
    const callback = args.pop();
    original.apply(this, args).then(
      (value) => process.nextTick(callback, null, value),
      (error) => process.nextTick(callback, error),
    );
  };
}

function inherits(Class, Base) {
  Object.defineProperty(Class, "super_", { value: Base, writable: true, configurable: true });
  Object.setPrototypeOf(Class.prototype, Base.prototype);
}

function deprecate(original, message) {
  let hasWarned = false;
  return function (...args) {
    if (!hasWarned) {
      hasWarned = true;
      process.emitWarning(message, "DeprecationWarning");
    }
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  };
}

function debuglog(section) {
  const wanted = (process.env.NODE_DEBUG ?? "").toLowerCase().split(",");
  const enabled = wanted.includes(section.toLowerCase());
  const log = (...values) => {
    if (enabled) {
      process.stderr.write(
        `${section.toUpperCase()}: ${require("./inspect.js").format(...values)}\n`,
      );
    }
  };
  return Object.assign(log, { enabled });
}

module.exports = {
  ...refusals("util", "getSystemErrorName parseEnv"),
  TextDecoder,
  TextEncoder,
  callbackify,
  debuglog,
  deprecate,
  inherits,
  isArray: Array.isArray,
  isDeepStrictEqual: (first, second) => require("./equality.js").isDeepEqual(first, second, true),
  promisify,
};
defineLazily(module.exports, {
  format: () => require("./inspect.js").format,
  formatWithOptions: () => require("./inspect.js").formatWithOptions,
  inspect: () => require("./inspect.js").inspect,
  parseArgs: () => require("kept/@pkgjs/parseargs/index.js").parseArgs,
  stripVTControlCharacters: () => require("./inspect.js").stripVTControlCharacters,
  styleText: () => require("./terminal.js").styleText,
  types: () => require("./types.js"),
});
