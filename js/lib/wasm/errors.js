// The error classes of the WebAssembly namespace, which are built like the language's own.
"use strict";

const { makeErrorClass } = require("../core/error_classes.js");

/** @returns {ErrorConstructor} */
function derive(name) {
  const hidden = (value) => ({ value, writable: true, configurable: true });
  const members = { name: hidden(name), message: hidden("") };
  return makeErrorClass(name, Object.create(Error.prototype, members));
}

module.exports = {
  CompileError: derive("CompileError"),
  LinkError: derive("LinkError"),
  RuntimeError: derive("RuntimeError"),
  SuspendError: derive("SuspendError"),
};
