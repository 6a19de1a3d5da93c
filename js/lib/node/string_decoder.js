// `string_decoder`: the kept library, which would take any bytes for a Buffer and call `toString`.
"use strict";

const kept = require("kept/string_decoder/lib/string_decoder.js");

const { bytesOf } = require("../core/bytes.js");
const { Buffer } = require("./buffer.js");

const decoder = Symbol("decoder");

/** No class, since old packages derive from it with `call`. */
function StringDecoder(encoding) {
  this[decoder] = new kept.StringDecoder(encoding);
  this.encoding = this[decoder].encoding;
}

StringDecoder.prototype.write = function (data) {
  return typeof data === "string" ? data : this[decoder].write(Buffer.from(bytesOf(data, "buf")));
};

StringDecoder.prototype.end = function (data) {
  const text = (data === undefined ? "" : this.write(data)) + this[decoder].end();
  // The library's would keep the bytes of an unfinished character.
  this[decoder] = new kept.StringDecoder(this.encoding);
  return text;
};

module.exports = { StringDecoder };
