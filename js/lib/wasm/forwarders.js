// Leaves out an import that only passes its call on to an export, as a side module's do in
// Emscripten:
//
//   var getTempRet0 = () => __emscripten_tempret_get();
//
// Its name for the callee could stand for anything, so its first call is watched.
"use strict";

const native = require("../native.js");

const forwarderShape = /^\(?([\w$,]*)\)?=>[\w$]+\(\1\)$/;

/** @param {string} source Without white space. */
function hasForwarderShape(source) {
  return forwarderShape.test(source);
}

function depthOfStack() {
  return native.backtrace().split("\n").length;
}

/**
 * Makes one call, and tells `onFound` of the export if the import calls it directly.
 * @param {Function} call
 * @param {any[]} args
 * @param {(target: Function) => void} onFound
 */
function watchCall(call, args, onFound) {
  // Those of `call`, and of the stand-in.
  const framesOfDirectCall = 2;
  let depth;
  let isFirst = true;
  const standIn = (target, given) => {
    if (isFirst && depthOfStack() === depth + framesOfDirectCall && given.length === args.length) {
      onFound(target);
    }
    isFirst = false;
    return target(...given);
  };
  const action = () => {
    depth = depthOfStack();
    return call(...args);
  };
  return native.rehearse(action, standIn);
}

module.exports = { hasForwarderShape, watchCall };
