// Dir, which `opendir` gives. It has all its entries from the start.
"use strict";

const { coded } = require("../../core/errors.js");
const { promises: timers } = require("../timers.js");

/** The result of `action`, for `callback` if there is one, and otherwise as a promise. */
function answer(action, callback) {
  const promise = timers.setImmediate().then(action);
  return callback ? void promise.then((result) => callback(null, result), callback) : promise;
}

class Dir {
  /** @type {object[] | undefined} The next is last. Nothing once it is closed. */
  #entries;

  constructor(path, entries) {
    this.path = path;
    this.#entries = entries.toReversed();
  }

  #requireOpen() {
    if (!this.#entries) {
      throw coded(Error, "ERR_DIR_CLOSED", "Directory handle was closed");
    }
  }

  readSync() {
    this.#requireOpen();
    return this.#entries.pop() ?? null;
  }

  closeSync() {
    this.#requireOpen();
    this.#entries = undefined;
  }

  read(callback) {
    return answer(() => this.readSync(), callback);
  }

  close(callback) {
    return answer(() => this.closeSync(), callback);
  }

  async *[Symbol.asyncIterator]() {
    try {
      for (let entry; (entry = this.readSync()); ) {
        yield entry;
      }
    } finally {
      this.#entries = undefined;
    }
  }
}

module.exports = { Dir };
