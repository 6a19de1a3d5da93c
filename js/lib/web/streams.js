// The web's streams: the kept library, and the transformations that Node offers with it.
"use strict";

const kept = require("kept/web-streams-polyfill/dist/ponyfill.js");

const { bytesOf, joinBytes } = require("../core/bytes.js");
const { TextDecoder, TextEncoder } = require("./encoding.js");

/** The functions of `zlib` that compress and decompress each format. */
const formats = new Map([
  ["gzip", ["gzipSync", "gunzipSync"]],
  ["deflate", ["deflateSync", "inflateSync"]],
  ["deflate-raw", ["deflateRawSync", "inflateRawSync"]],
]);

/** Like the streams of `zlib`, it gives its output at the end. */
function zlibTransformer(format, compresses) {
  if (!formats.has(format)) {
    throw new TypeError(`The compression format '${format}' is not available in script mode`);
  }
  const convert = require("../node/zlib.js")[formats.get(format)[compresses ? 0 : 1]];
  const chunks = [];
  return {
    transform: (chunk) => void chunks.push(new Uint8Array(bytesOf(chunk))),
    flush: (output) => output.enqueue(new Uint8Array(convert(joinBytes(chunks)))),
  };
}

class CompressionStream extends kept.TransformStream {
  constructor(format) {
    super(zlibTransformer(format, true));
  }
}

class DecompressionStream extends kept.TransformStream {
  constructor(format) {
    super(zlibTransformer(format, false));
  }
}

class TextDecoderStream extends kept.TransformStream {
  constructor(label, options) {
    const decoder = new TextDecoder(label, options);
    const pass = (text, output) => text !== "" && output.enqueue(text);
    super({
      transform: (chunk, output) => pass(decoder.decode(chunk, { stream: true }), output),
      flush: (output) => pass(decoder.decode(), output),
    });
  }
}

class TextEncoderStream extends kept.TransformStream {
  constructor() {
    super({ transform: (text, output) => output.enqueue(new TextEncoder().encode(text)) });
  }
}

/** @param {Uint8Array} bytes The stream takes them over. */
function streamOf(bytes) {
  const start = (output) => {
    if (bytes.length > 0) {
      output.enqueue(bytes);
    }
    output.close();
  };
  return new kept.ReadableStream({ type: "bytes", start });
}

const classes = {
  ...kept,
  CompressionStream,
  DecompressionStream,
  TextDecoderStream,
  TextEncoderStream,
};

module.exports = { classes, streamOf };
