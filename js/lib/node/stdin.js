// `process.stdin`. It keeps the event loop alive only while something is reading it.
"use strict";

const loop = require("../core/loop.js");
const { currentPosition } = require("../core/output.js");
const native = require("../native.js");
const { Buffer } = require("./buffer.js");
const { tty } = require("./stdio.js");
const streams = require("./stream.js");

const chunkSize = 65536;

function makeStandardInput() {
  let hasRef = true;
  const source = {
    wantsInput: true,
    // A listener for "readable" also stops the flow, but waits for input all the same.
    hasRef: () =>
      hasRef && (stream.readableFlowing !== false || stream.listenerCount("readable") > 0),
    poll(hasInput) {
      if (!hasInput) {
        return;
      }
      loop.removeSource(source);
      const chunk = Buffer.alloc(chunkSize);
      const size = native.read(stream.fd, chunk, currentPosition);
      stream.push(size === 0 ? null : chunk.subarray(0, size));
    },
  };
  const stream = new streams.Readable({
    read: () => loop.addSource(source),
    destroy(error, done) {
      loop.removeSource(source);
      done(error);
    },
  });
  const setRef = (value) => () => {
    hasRef = value;
    return stream;
  };
  const isTTY = tty.isatty(0) || undefined;
  return Object.assign(stream, { fd: 0, isTTY, ref: setRef(true), unref: setRef(false) });
}

module.exports = { makeStandardInput };
