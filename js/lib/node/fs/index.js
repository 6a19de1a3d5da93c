// `fs`.
"use strict";

const { refusals, requireFunction } = require("../../core/errors.js");
const { defineLazily } = require("../../core/lazy.js");
const native = require("../../native.js");
const { setImmediate } = require("../timers.js");
const { toPath } = require("./calls.js");
const { constants } = require("./constants.js");
const { bufferIn, operations } = require("./operations.js");
const { Dirent, Stats } = require("./stats.js");

const promisified = Symbol.for("nodejs.util.promisify.custom");

/** These also hand their buffer to the callback. The values are what the promise calls the size. */
const transfers = {
  read: "bytesRead",
  readv: "bytesRead",
  write: "bytesWritten",
  writev: "bytesWritten",
};

function withCallback(name) {
  return (...args) => {
    const callback = args.pop();
    requireFunction(callback, "cb");
    if (name === "read" && !ArrayBuffer.isView(args[1])) {
      args.splice(1, 0, bufferIn(args[1]));
    }
    try {
      const result = operations[name](...args);
      const results = name in transfers ? [result, args[1]] : [result];
      setImmediate(callback, null, ...(result === undefined ? [] : results));
    } catch (error) {
      if (error instanceof TypeError) {
        throw error;
      }
      setImmediate(callback, error);
    }
  };
}

function existsSync(path) {
  try {
    return native.typeAt(toPath(path)) !== undefined;
  } catch {
    return false;
  }
}

/** @type {Record<string, any>} */
const fs = {
  ...refusals("fs", "openAsBlob unwatchFile watch watchFile"),
  Dirent,
  Stats,
  constants,
  exists: (path, callback) => void setImmediate(callback, existsSync(path)),
  existsSync,
  createReadStream: (path, options) => new fs.ReadStream(path, options),
  createWriteStream: (path, options) => new fs.WriteStream(path, options),
};
for (const [name, operation] of Object.entries(operations)) {
  fs[name] = withCallback(name);
  fs[`${name}Sync`] = operation;
}
for (const [name, size] of Object.entries(transfers)) {
  fs[name][promisified] = async (...args) => ({
    [size]: operations[name](...args),
    buffer: args[1],
  });
}
fs.exists[promisified] = async (path) => existsSync(path);
fs.realpath.native = fs.realpath;
fs.realpathSync.native = fs.realpathSync;

const closeThen = fs.close;
fs.close = (fd, callback = () => {}) => closeThen(fd, callback);

defineLazily(fs, {
  promises: () => require("./promises.js"),
  ReadStream: () => require("./streams.js").ReadStream,
  WriteStream: () => require("./streams.js").WriteStream,
});

module.exports = fs;
