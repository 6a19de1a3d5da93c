// JSPI: an import that waits for a promise, and an export that gives one. js/wasm/tasks.h has the
// stacks.
"use strict";

const native = require("../native.js");
const { adopt } = require("./webidl.js");

class Suspending {
  constructor(callable) {
    return adopt(native.makeSuspending(callable), new.target);
  }
}

/** @param {Function} func */
function promising(func) {
  if (native.kindOf(func) !== "function") {
    throw new TypeError("expected a function that WebAssembly exports");
  }
  const run = async (...args) => {
    const task = native.makeTask(func, ...args);
    let [isDone, value] = native.runTask(task);
    while (!isDone) {
      let threw = false;
      try {
        value = await value;
      } catch (reason) {
        threw = true;
        value = reason;
      }
      [isDone, value] = native.runTask(task, threw, value);
    }
    return value;
  };
  return Object.defineProperty(run, "length", { value: func.length });
}

module.exports = { Suspending, promising };
