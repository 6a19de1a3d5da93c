// `util.types`.
"use strict";

const { isAnyArrayBuffer } = require("../core/bytes.js");
const native = require("../native.js");

const tagged = `ArrayBuffer AsyncFunction BigInt64Array BigUint64Array DataView Date Float32Array
  Float64Array GeneratorFunction Int16Array Int32Array Int8Array Map RegExp Set SharedArrayBuffer
  Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakSet`.split(/\s+/);

function hasTag(value, tag) {
  return Object.prototype.toString.call(value) === `[object ${tag}]`;
}

module.exports = {
  ...Object.fromEntries(tagged.map((tag) => [`is${tag}`, (value) => hasTag(value, tag)])),
  isAnyArrayBuffer,
  isArrayBufferView: ArrayBuffer.isView,
  isBoxedPrimitive: (value) =>
    [BigInt, Boolean, Number, String, Symbol].some((Class) => value instanceof Class),
  isNativeError: (value) => hasTag(value, "Error"),
  isPromise: (value) => native.inspectPromise(value) !== undefined,
  isTypedArray: (value) => ArrayBuffer.isView(value) && !(value instanceof DataView),
};
