// `zlib`. A stream holds all its input, and gives its output at the end.
"use strict";

const { bytesOf } = require("../core/bytes.js");
const { refusals } = require("../core/errors.js");
const native = require("../native.js");
const { Buffer } = require("./buffer.js");
const { setImmediate } = require("./timers.js");

const constants = {
  Z_NO_FLUSH: 0,
  Z_SYNC_FLUSH: 2,
  Z_FINISH: 4,
  Z_NO_COMPRESSION: 0,
  Z_BEST_SPEED: 1,
  Z_BEST_COMPRESSION: 9,
  Z_DEFAULT_COMPRESSION: -1,
  Z_DEFAULT_WINDOWBITS: 15,
};

/** zlib's windowBits also says which header the data has. */
const windowBits = { zlib: 15, raw: -15, gzip: 15 + 16, either: 15 + 32 };

const methods = {
  deflate: { bits: windowBits.zlib, compresses: true },
  deflateRaw: { bits: windowBits.raw, compresses: true },
  gzip: { bits: windowBits.gzip, compresses: true },
  inflate: { bits: windowBits.zlib },
  inflateRaw: { bits: windowBits.raw },
  gunzip: { bits: windowBits.gzip },
  unzip: { bits: windowBits.either },
};

function convert(method, input, options) {
  const bytes = typeof input === "string" ? Buffer.from(input) : bytesOf(input);
  const level = method.compresses ? (options?.level ?? constants.Z_DEFAULT_COMPRESSION) : undefined;
  return Buffer.concat(native.zlib(bytes, method.bits, level).map((piece) => Buffer.from(piece)));
}

function convertThen(method, input, options, callback) {
  let output;
  try {
    output = convert(method, input, options);
  } catch (error) {
    callback(error);
    return;
  }
  callback(null, output);
}

function createStream(method, options) {
  const stream = require("./stream.js");
  const chunks = [];
  return new stream.Transform({
    transform(chunk, _encoding, done) {
      chunks.push(Buffer.from(chunk));
      done();
    },
    flush: (done) => convertThen(method, Buffer.concat(chunks), options, done),
  });
}

const zlib = {
  ...refusals(
    "zlib",
    "brotliCompress brotliCompressSync brotliDecompress brotliDecompressSync crc32",
  ),
  ...constants,
  constants,
};
for (const [name, method] of Object.entries(methods)) {
  zlib[name] = (input, options, callback = options) => {
    setImmediate(convertThen, method, input, options, callback);
  };
  zlib[`${name}Sync`] = (input, options) => convert(method, input, options);
  zlib[`create${name[0].toUpperCase()}${name.slice(1)}`] = (options) =>
    createStream(method, options);
}

module.exports = zlib;
