// The error classes of the WebAssembly namespace, which are built like the language's own.
"use strict";

/** @returns {ErrorConstructor} */
function makeErrorClass(name) {
  // Not a class, since it can be called without `new`.
  function Constructor(message, options = undefined) {
    return Reflect.construct(Error, [message, options], new.target ?? Constructor);
  }
  const hidden = (value) => ({ value, writable: true, configurable: true });
  const members = { constructor: hidden(Constructor), name: hidden(name), message: hidden("") };
  Object.defineProperties(Constructor, {
    name: { value: name },
    prototype: { value: Object.create(Error.prototype, members), writable: false },
  });
  return Object.setPrototypeOf(Constructor, Error);
}

module.exports = {
  CompileError: makeErrorClass("CompileError"),
  LinkError: makeErrorClass("LinkError"),
  RuntimeError: makeErrorClass("RuntimeError"),
  SuspendError: makeErrorClass("SuspendError"),
};
