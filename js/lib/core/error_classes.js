// Replaces the constructors of errors with ones that give V8's kind of `stack`. The prototypes stay,
// so the errors that QuickJS itself throws belong to the new classes too.
"use strict";

const { captureStackTrace, setErrorClass, trace } = require("./traces.js");

const { construct, defineProperty, setPrototypeOf } = Reflect;

const defaultTraceLimit = 10;
const PlainError = Error;

function defineHidden(object, name, value) {
  defineProperty(object, name, { value, writable: true, configurable: true });
}

/**
 * @param {string} name
 * @param {object} prototype
 * @param {Function} Plain The constructor of QuickJS that does the rest of the work.
 * @returns {any}
 */
function makeErrorClass(name, prototype, Plain = PlainError) {
  // Not a class, since it can be called without `new`.
  function Class(...args) {
    const error = construct(Plain, args, new.target ?? Class);
    trace(error, error.stack, new.target === Class ? undefined : new.target);
    return error;
  }
  defineProperty(Class, "name", { value: name });
  defineProperty(Class, "length", { value: Plain.length });
  defineProperty(Class, "prototype", { value: prototype, writable: false });
  defineHidden(prototype, "constructor", Class);
  if (prototype !== PlainError.prototype) {
    setPrototypeOf(Class, Error);
  }
  return Class;
}

/** @type {Map<string, ErrorConstructor>} The language's own, by name. */
const errorClasses = new Map();

// Error comes first, since the others inherit from it.
for (const Plain of [
  Error,
  AggregateError,
  EvalError,
  RangeError,
  ReferenceError,
  SyntaxError,
  TypeError,
  URIError,
]) {
  globalThis[Plain.name] = makeErrorClass(Plain.name, Plain.prototype, Plain);
  errorClasses.set(Plain.name, globalThis[Plain.name]);
}

defineHidden(Error, "isError", Reflect.get(PlainError, "isError"));
defineHidden(Error, "captureStackTrace", captureStackTrace);
Reflect.set(Error, "stackTraceLimit", defaultTraceLimit);
setErrorClass(Error);

// The global `Error` is the script's to replace.
module.exports = { Error, errorClasses, makeErrorClass };
