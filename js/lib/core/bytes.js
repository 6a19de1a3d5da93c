// Views of the bytes that a script passes.
"use strict";

const { wrongType } = require("./errors.js");

/** @returns {value is ArrayBufferLike} */
function isAnyArrayBuffer(value) {
  return value instanceof ArrayBuffer || value instanceof SharedArrayBuffer;
}

function canGrow(buffer) {
  return buffer.resizable ?? buffer.growable;
}

/**
 * Not a copy.
 * @param {ArrayBufferLike | ArrayBufferView} source
 * @returns {Uint8Array}
 */
function bytesOf(source, name = "buffer") {
  // Native code would miss that an array has grown with its buffer.
  if (source instanceof Uint8Array && !canGrow(source.buffer)) {
    return source;
  }
  if (ArrayBuffer.isView(source)) {
    return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  }
  if (isAnyArrayBuffer(source)) {
    return new Uint8Array(source);
  }
  throw wrongType(name, "an ArrayBuffer or a view of one", source);
}

/** @param {Uint8Array[]} pieces */
function joinBytes(pieces) {
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}

module.exports = { bytesOf, isAnyArrayBuffer, joinBytes };
