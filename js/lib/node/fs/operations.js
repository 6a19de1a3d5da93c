// Every operation of `fs`, from which its three forms are made. The asynchronous ones also do their
// work at once, and only their answer comes later.
"use strict";

const { refusals } = require("../../core/errors.js");
const { Buffer } = require("../buffer.js");

const defaultReadSize = 16384;

/** @type {Record<string, (...args: any[]) => any>} */
const operations = {
  ...refusals("fs", "glob"),
  ...require("./files.js").operations,
  ...require("./tree.js").operations,
};

/** For an asynchronous `read` that is given only options. */
function bufferIn(options) {
  return options?.buffer ?? Buffer.alloc(defaultReadSize);
}

module.exports = { bufferIn, operations };
