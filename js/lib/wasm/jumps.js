// Keeps Emscripten's `longjmp` in Wasm. It ends in an import that only throws a value which has
// nothing in it:
//
//   () => { throw Infinity; }      () => { throw new EmscriptenSjLj; }
//
// That is replaced by a Wasm function which throws a tag of ours. A guard (guard.js) can tell the tag
// without asking the script, and where it does reach the script, it turns into the value.
"use strict";

const native = require("../native.js");
const { functionType, instantiate, op, tagType } = require("./encoder.js");

const throwerShape =
  /^(?:function[\w$]*\(\)|\(\)=>)\{throw(?:Infinity|1\/0|new[\w$]+(?:\(\))?);?\}$/;
/** Without white space, `extends` is part of the name. */
const emptyClassShape = /^class[\w$]*\{\}$/;

/** @typedef {{value: unknown, tag: object, raise: Function}} Jump */

/** @type {Map<unknown, Jump>} By the value's class. */
const jumps = new Map();

/** For a guard or an instance that knows of no `longjmp`. */
const unthrownTag = native.makeTag([]);

function isOfEmptyClass(object) {
  const prototype = Object.getPrototypeOf(object);
  return (
    prototype === Object.prototype ||
    (emptyClassShape.test(`${prototype?.constructor}`.replace(/\s/g, "")) &&
      isOfEmptyClass(prototype))
  );
}

function thrownBy(thrower) {
  try {
    return thrower();
  } catch (value) {
    return value;
  }
}

function makeJump(value) {
  const tag = native.makeTagFor(value);
  const parts = {
    definitions: [functionType([], [])],
    imports: [["tag", tagType(0)]],
    functions: [{ name: "longjmp", type: 0, code: [op.throw, 0] }],
  };
  return { value, tag, raise: instantiate(parts, [tag]).longjmp };
}

/**
 * @param {Function} thrower An import with no parameters and no results.
 * @param {string} source Its source without white space.
 * @returns {Jump | undefined} If it is such an import. `raise` is to take its place.
 */
function jumpOf(thrower, source) {
  const value = throwerShape.test(source) ? thrownBy(thrower) : undefined;
  if (value !== Infinity && !(value instanceof Object && isOfEmptyClass(value))) {
    return undefined;
  }
  const kind = Object.getPrototypeOf(value);
  if (!jumps.has(kind)) {
    jumps.set(kind, makeJump(value));
  }
  return jumps.get(kind);
}

module.exports = { jumpOf, jumps, unthrownTag };
