// `process.stdout`, `process.stderr` and `tty`. A write is complete when it returns, so these need
// none of the buffering of `stream`.
"use strict";

const { bytesOf } = require("../core/bytes.js");
const { refusals } = require("../core/errors.js");
const { addTick } = require("../core/loop.js");
const { currentPosition, writeText } = require("../core/output.js");
const native = require("../native.js");
const EventEmitter = require("./events.js");

function isatty(fd) {
  try {
    return native.isTerminal(fd);
  } catch {
    return false;
  }
}

class OutputStream extends EventEmitter {
  /** @param {number} fd */
  constructor(fd) {
    super();
    this.fd = fd;
    this.writable = true;
    this.writableLength = 0;
    this.isTTY = isatty(fd) || undefined;
    for (const [name, move] of Object.entries(this.isTTY ? require("./terminal.js").cursor : {})) {
      this[name] = (...args) => move(this, ...args);
    }
  }

  write(chunk, encoding, callback) {
    if (typeof chunk !== "string") {
      native.write(this.fd, bytesOf(chunk, "chunk"), currentPosition);
    } else if (typeof encoding === "string") {
      native.write(this.fd, require("./buffer.js").Buffer.from(chunk, encoding), currentPosition);
    } else {
      writeText(this.fd, chunk);
    }
    const done = typeof encoding === "function" ? encoding : callback;
    if (done) {
      addTick(() => done(null));
    }
    return true;
  }

  /** The descriptor stays open. */
  end(...args) {
    const done = typeof args.at(-1) === "function" ? args.pop() : undefined;
    if (args[0] !== undefined && args[0] !== null) {
      this.write(args[0], args[1]);
    }
    addTick(() => {
      done?.();
      this.emit("finish");
      this.emit("close");
    });
    return this;
  }

  cork() {}

  uncork() {}

  hasColors() {
    return Boolean(this.isTTY);
  }
}

const tty = { isatty, WriteStream: OutputStream, ...refusals("tty", "ReadStream") };

module.exports = { OutputStream, tty };
