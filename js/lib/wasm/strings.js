// The imports that a module's compile options supply: the wasm:js-string builtins, and constants.
"use strict";

const native = require("../native.js");
const { functionType, getLocals, instantiate, op, types } = require("./encoder.js");
const { CompileError } = require("./errors.js");

const mostCodePoint = 0x10ffff;

/** JavaScript cannot look into an array of Wasm, but these functions can. */
const units = (() => {
  const isMutable = 1;
  const array = [types.nullableRef, 0];
  return instantiate({
    definitions: [
      [types.array, types.i16, isMutable],
      functionType([array], ["i32"]),
      functionType([array, "i32"], ["i32"]),
      functionType([array, "i32", "i32"], []),
    ],
    functions: [
      { name: "length", type: 1, code: [getLocals(0, 1), op.arrayLen] },
      { name: "get", type: 2, code: [getLocals(0, 2), op.arrayGetU, 0] },
      { name: "set", type: 3, code: [getLocals(0, 3), op.arraySet, 0] },
    ],
  });
})();

function cast(value) {
  return typeof value === "string" ? value : native.trap("illegal cast: expected a string");
}

function castOrNull(value) {
  return value === null ? null : cast(value);
}

/** @returns {number} `position` as an unsigned number, which must not be past `most`. */
function atMost(position, most) {
  return position >>> 0 <= most ? position >>> 0 : native.trap("string index out of bounds");
}

function fromCharCodeArray(array, start, end) {
  const last = atMost(end, units.length(array));
  let text = "";
  for (let index = atMost(start, last); index < last; index += 1) {
    text += String.fromCharCode(units.get(array, index));
  }
  return text;
}

function intoCharCodeArray(text, array, start) {
  const { length } = cast(text);
  const first = atMost(start, units.length(array) - length);
  for (let index = 0; index < length; index += 1) {
    units.set(array, first + index, text.charCodeAt(index));
  }
  return length;
}

function substring(text, start, end) {
  return cast(text).slice(start >>> 0, end >>> 0);
}

function compare(first, second) {
  return Number(cast(first) > cast(second)) - Number(first < second);
}

const letters = { externref: "x", "(ref extern)": "s", i32: "i", "(ref null $type)": "a" };

/** @type {Map<string, [string, Function]>} Each with its result and then its parameters. */
const builtins = new Map(
  Object.entries({
    cast: ["sx", cast],
    test: ["ix", (value) => typeof value === "string"],
    fromCharCodeArray: ["saii", fromCharCodeArray],
    intoCharCodeArray: ["ixai", intoCharCodeArray],
    fromCharCode: ["si", (code) => String.fromCharCode(code)],
    fromCodePoint: ["si", (code) => String.fromCodePoint(atMost(code, mostCodePoint))],
    charCodeAt: ["ixi", (text, at) => cast(text).charCodeAt(atMost(at, text.length - 1))],
    codePointAt: ["ixi", (text, at) => cast(text).codePointAt(atMost(at, text.length - 1))],
    length: ["ix", (text) => cast(text).length],
    concat: ["sxx", (first, second) => cast(first) + cast(second)],
    substring: ["sxii", substring],
    equals: ["ixx", (first, second) => castOrNull(first) === castOrNull(second)],
    compare: ["ixx", compare],
  }),
);

/**
 * @param {string[]} sets The names of the sets of builtins that are wanted.
 * @param {string} [constants] The module from which each import is the string that names it.
 * @returns {Map<number, unknown>} By the position of the import.
 */
function supply(module, sets, constants) {
  const supplied = new Map();
  native.imports(module).forEach((wanted, position) => {
    const { params = [], results = [], value, mutable } = native.importType(module, position);
    let fits = true;
    if (wanted.module === constants) {
      fits = !mutable && ["externref", "(ref extern)"].includes(value);
      supplied.set(position, wanted.name);
    } else if (wanted.module === "wasm:js-string" && sets.includes("js-string")) {
      const [signature, body] = builtins.get(wanted.name) ?? [];
      if (body) {
        const given = [...results, ...params].map((type) => letters[type] ?? "?").join("");
        fits = results.length === 1 && given === signature;
        supplied.set(position, body);
      }
    }
    if (!fits) {
      throw new CompileError(`the import ${wanted.module}.${wanted.name} has the wrong type`);
    }
  });
  return supplied;
}

module.exports = { supply };
