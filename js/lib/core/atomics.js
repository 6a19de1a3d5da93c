// Atomics.wait and Atomics.notify, on the same queues as Wasm's instructions.
"use strict";

const native = require("../native.js");

const wakenings = ["ok", "not-equal", "timed-out"];
const mostWaiters = 2 ** 32 - 1;

function cellOf(array, index) {
  if (!(array instanceof Int32Array || array instanceof BigInt64Array)) {
    throw new TypeError("expected an Int32Array or a BigInt64Array");
  }
  const position = Math.trunc(Number(index)) || 0;
  if (position < 0 || position >= array.length) {
    throw new RangeError("Invalid atomic access index");
  }
  const size = array.BYTES_PER_ELEMENT;
  return new Uint8Array(array.buffer, array.byteOffset + position * size, size);
}

function wait(array, index, value, timeout) {
  const cell = cellOf(array, index);
  const expected = array instanceof BigInt64Array ? BigInt.asIntN(64, value) : value | 0;
  return wakenings[native.atomicWait(cell, expected, Number(timeout), native.wasmWaits)];
}

function notify(array, index, count = mostWaiters) {
  const most = Math.min(Math.max(Math.trunc(Number(count)) || 0, 0), mostWaiters);
  return native.atomicNotify(cellOf(array, index), most);
}

module.exports = { notify, wait };
