// What an error remembers of the frames in which it was made. As in V8, its `stack` is an accessor,
// which puts that into words when it is first read; stack.js does so.
"use strict";

const native = require("../native.js");

const { defineProperty, getOwnPropertyDescriptor, getPrototypeOf } = Reflect;
const PlainReferenceError = ReferenceError;

/**
 * @typedef {object} Trace
 * @property {string} [frames] As QuickJS lists them.
 * @property {object} [runs] The frames of Wasm that belong among those.
 * @property {unknown} [limit] What Error.stackTraceLimit was.
 * @property {Function} [above] The frames up to its innermost one are left out.
 * @property {unknown} [text] The `stack`, once it has been read.
 * @property {string} [report] For a worker's error: its frames, as the worker would report them.
 */

/** The limit is on this, even if the script replaces the global. error_classes.js sets it. */
let errorClass;

/** A class that extends this one adds its private fields to any object. */
class Given {
  constructor(object) {
    return object;
  }
}

class Traced extends Given {
  #trace;

  static set(object, trace) {
    (#trace in object ? object : new Traced(object)).#trace = trace;
  }

  /** @returns {Trace | undefined} */
  static get(object) {
    return #trace in object ? object.#trace : undefined;
  }
}

const accessor = {
  get() {
    for (let owner = Object(this); owner !== null; owner = getPrototypeOf(owner)) {
      const trace = Traced.get(owner);
      if (trace) {
        return require("./stack.js").stackOf(owner, trace);
      }
    }
    return undefined;
  },
  set(value) {
    const isReplaced = defineProperty(this, "stack", { value, writable: true, configurable: true });
    // A sealed error must keep the accessor.
    if (!isReplaced && traceOf(this)) {
      Traced.get(this).text = value;
    }
  },
  configurable: true,
};

/** @param {Trace} trace */
function setTrace(object, trace) {
  if (defineProperty(object, "stack", accessor)) {
    Traced.set(object, trace);
  }
}

/** Nothing if the script has given `value` another `stack`. */
function traceOf(value) {
  const trace = Object(value) === value ? Traced.get(value) : undefined;
  return trace && getOwnPropertyDescriptor(value, "stack")?.get === accessor.get
    ? trace
    : undefined;
}

/** For `frames` that are running now. */
function trace(object, frames, above) {
  const limit = errorClass.stackTraceLimit;
  const runs = typeof limit === "number" && limit > 0 ? native.liveRuns(limit) : undefined;
  setTrace(object, { frames, runs, limit, above });
}

function captureStackTrace(object, above = undefined) {
  if (Object(object) !== object) {
    throw new TypeError(`Invalid argument ${String(object)}`);
  }
  trace(object, native.backtrace(), above);
}

/** For an error that QuickJS or C++ has made. */
function setFrames(error, frames, runs = undefined) {
  const message = getOwnPropertyDescriptor(error, "message")?.value;
  if (error instanceof PlainReferenceError && typeof message === "string") {
    const value = message.replace(/^'(.*)'(?= is not defined$)/, "$1");
    defineProperty(error, "message", { value });
  }
  setTrace(error, { frames, runs, limit: errorClass.stackTraceLimit });
}

/**
 * Makes an error that QuickJS itself has thrown like the others. Nothing tells when it does so, so
 * this is for wherever the library comes upon a thrown value.
 */
function adopt(value) {
  const stack = value instanceof errorClass && getOwnPropertyDescriptor(value, "stack")?.value;
  if (typeof stack === "string" && stack.startsWith("    at ")) {
    setFrames(value, stack);
  }
}

function setErrorClass(Class) {
  errorClass = Class;
  native.setErrorHooks(Class, setFrames);
}

module.exports = { adopt, captureStackTrace, setErrorClass, setTrace, trace, traceOf };
