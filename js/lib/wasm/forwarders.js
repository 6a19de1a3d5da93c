// Leaves out an import that only passes its call on to an export, as a side module's do in
// Emscripten:
//
//   var getTempRet0 = () => __emscripten_tempret_get();
//
// Its name for the callee could stand for anything, so its first call is watched.
//
// One that only reads the clock is left out too (js/wasm/clock_import.h).
"use strict";

const { realNow } = require("../core/real_date.js");
const native = require("../native.js");

const forwarderShape = /^\(?([\w$,]*)\)?=>[\w$]+\(\1\)$/;
const clockShape = /^(?:\(\)=>Date\.now\(\)|function[\w$]*\(\)\{returnDate\.now\(\);?\})$/;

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

/** @returns {object | undefined} What to import in place of `call`, if it only reads the clock. */
function asClockImport(call, source) {
  return clockShape.test(source) ? native.makeClockImport(call, realNow) : undefined;
}

module.exports = { asClockImport, hasForwarderShape, watchCall };
