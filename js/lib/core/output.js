// Writing text to a descriptor, for those that should not have to load Buffer and `fs` first.
"use strict";

const native = require("../native.js");

const currentPosition = -1;

/**
 * @param {number} fd
 * @param {string} text
 */
function writeText(fd, text) {
  native.write(fd, new Uint8Array(native.encode(text, "utf8")), currentPosition);
}

module.exports = { currentPosition, writeText };
