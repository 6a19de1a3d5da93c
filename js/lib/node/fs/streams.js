// The streams of files.
"use strict";

const { Buffer } = require("../buffer.js");
const stream = require("../stream.js");
const { optionsOf } = require("./calls.js");
const fs = require("./index.js");

const chunkSize = 65536;

/** The options that open and close the file of a stream. */
function fileOptions(path, options, defaultFlags) {
  return {
    construct(done) {
      this.path = path;
      this.fd = options.fd?.fd ?? options.fd;
      if (typeof this.fd === "number") {
        done();
        return;
      }
      fs.open(path, options.flags ?? defaultFlags, options.mode, (error, fd) => {
        this.fd = fd;
        done(error);
        if (!error) {
          this.emit("open", fd);
          this.emit("ready");
        }
      });
    },
    destroy(error, done) {
      const finish = (failure) => done(error ?? failure);
      if (typeof this.fd !== "number" || options.autoClose === false) {
        finish();
      } else if (options.fd?.close) {
        options.fd.close().then(finish, finish);
      } else {
        fs.close(this.fd, finish);
      }
    },
  };
}

class ReadStream extends stream.Readable {
  bytesRead = 0;
  #start;
  #size;

  constructor(path, given) {
    const options = optionsOf(given);
    const { encoding, highWaterMark = chunkSize, start, end = Infinity } = options;
    super({ encoding, highWaterMark, ...fileOptions(path, options, "r") });
    this.#start = start;
    this.#size = end + 1 - (start ?? 0);
  }

  _read(wanted) {
    const chunk = Buffer.alloc(Math.min(wanted, this.#size - this.bytesRead));
    const position = this.#start === undefined ? null : this.#start + this.bytesRead;
    fs.read(this.fd, chunk, { position }, (error, size) => {
      if (error) {
        this.destroy(error);
        return;
      }
      this.bytesRead += size;
      this.push(size === 0 ? null : chunk.subarray(0, size));
    });
  }

  close(callback) {
    this.destroy(null, callback);
  }
}

class WriteStream extends stream.Writable {
  bytesWritten = 0;
  #start;

  constructor(path, given) {
    const options = optionsOf(given);
    super({ defaultEncoding: options.encoding, ...fileOptions(path, options, "w") });
    this.#start = options.start;
  }

  _write(chunk, _encoding, done) {
    const position = this.#start === undefined ? null : this.#start + this.bytesWritten;
    fs.write(this.fd, chunk, { position }, (error, size = 0) => {
      this.bytesWritten += size;
      done(error);
    });
  }

  close(callback) {
    this.end(callback);
  }
}

module.exports = { ReadStream, WriteStream };
