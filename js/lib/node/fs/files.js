// The operations of `fs` on descriptors and on the contents of files, in their synchronous form.
"use strict";

const { bytesOf, joinBytes } = require("../../core/bytes.js");
const { coded } = require("../../core/errors.js");
const { currentPosition } = require("../../core/output.js");
const native = require("../../native.js");
const { Buffer } = require("../buffer.js");
const process = require("../process.js");
const { call, callOn, optionsOf } = require("./calls.js");
const { constants } = require("./constants.js");
const { Stats } = require("./stats.js");

const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = constants;
const defaultMode = 0o666;
const chunkSize = 65536;

function flagsOf(flags) {
  if (typeof flags === "number") {
    return flags;
  }
  if (!/^[xs]?[rwa][xs]?\+?$/.test(flags)) {
    throw coded(TypeError, "ERR_INVALID_ARG_VALUE", `The flags '${flags}' are invalid`);
  }
  const meanings = { r: 0, w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND, x: O_EXCL, s: O_SYNC };
  const oneWay = flags.includes("r") ? O_RDONLY : O_WRONLY;
  const access = flags.includes("+") ? O_RDWR : oneWay;
  return [...flags].reduce((all, letter) => all | (meanings[letter] ?? 0), access);
}

function modeOf(mode) {
  return typeof mode === "string" ? Number.parseInt(mode, 8) : mode;
}

function open(path, flags, mode) {
  const allowed = modeOf(mode ?? defaultMode) & ~process.umask();
  return call("open", native.open, [path], flagsOf(flags ?? "r"), allowed);
}

function close(fd) {
  callOn("close", native.close, fd);
}

function fstat(fd, options) {
  return new Stats(callOn("fstat", native.stat, fd, true), options?.bigint);
}

/** The range may also be an object, in place of `start`. */
function transfer(syscall, fd, buffer, start, size, place) {
  const isObject = typeof start === "object" && start !== null;
  const range = isObject ? start : { offset: start, length: size, position: place };
  const bytes = bytesOf(buffer);
  const offset = range.offset ?? 0;
  const length = range.length ?? bytes.length - offset;
  if (!(offset >= 0 && length >= 0 && offset + length <= bytes.length)) {
    throw coded(RangeError, "ERR_OUT_OF_RANGE", "The offset or the length is out of range");
  }
  const part = new Uint8Array(bytes.buffer, bytes.byteOffset + offset, length);
  return callOn(syscall, native[syscall], fd, part, range.position ?? currentPosition);
}

function read(fd, buffer, offset, length, position) {
  return transfer("read", fd, buffer, offset, length, position);
}

function write(fd, data, ...rest) {
  if (typeof data === "string") {
    const [position, encoding] = rest;
    return transfer("write", fd, Buffer.from(data, encoding), { position });
  }
  return transfer("write", fd, data, rest[0], rest[1], rest[2]);
}

function inTurn(move) {
  return (fd, buffers, position) => {
    let total = 0;
    for (const buffer of buffers) {
      const size = move(fd, buffer, {
        position: typeof position === "number" ? position + total : null,
      });
      total += size;
      if (size < buffer.byteLength) {
        break;
      }
    }
    return total;
  };
}

/** `file` is a path, or a descriptor that stays open. */
function withFile(file, flags, mode, action) {
  if (typeof (file?.fd ?? file) === "number") {
    return action(file.fd ?? file);
  }
  const fd = open(file, flags, mode);
  try {
    return action(fd);
  } finally {
    close(fd);
  }
}

/** The result has its ArrayBuffer to itself, which scripts count on. */
function readToEnd(fd) {
  const pieces = [];
  let piece = new Uint8Array(fstat(fd)["size"] || chunkSize);
  for (let size; (size = read(fd, piece)) > 0; piece = new Uint8Array(chunkSize)) {
    pieces.push(size === piece.length ? piece : piece.slice(0, size));
  }
  return Buffer.from((pieces.length === 1 ? pieces[0] : joinBytes(pieces)).buffer);
}

function readFile(file, options) {
  const { encoding, flag } = optionsOf(options);
  const bytes = withFile(file, flag, undefined, readToEnd);
  return encoding ? bytes.toString(encoding) : bytes;
}

function writeFile(file, data, options) {
  const { encoding, flag = "w", mode } = optionsOf(options);
  const bytes = typeof data === "string" ? Buffer.from(data, encoding) : bytesOf(data, "data");
  withFile(file, flag, mode, (fd) => write(fd, bytes));
}

function ftruncate(fd, size) {
  callOn("ftruncate", native.resize, fd, size ?? 0);
}

function fsync(fd) {
  callOn("fsync", native.sync, fd);
}

function copyFile(from, to, mode = 0) {
  const flag = mode & constants.COPYFILE_EXCL ? "wx" : "w";
  withFile(from, "r", undefined, (fd) =>
    writeFile(to, readToEnd(fd), { flag, mode: fstat(fd)["mode"] }),
  );
}

const operations = {
  appendFile: (file, data, options) => writeFile(file, data, { flag: "a", ...optionsOf(options) }),
  close,
  copyFile,
  fdatasync: fsync,
  fstat,
  fsync,
  ftruncate,
  open,
  read,
  readFile,
  readv: inTurn(read),
  truncate: (path, size) => withFile(path, "r+", undefined, (fd) => ftruncate(fd, size)),
  write,
  writeFile,
  writev: inTurn(write),
};

module.exports = { modeOf, operations };
