// Makes a system call with Node's kinds of paths, and gives its failure Node's form.
"use strict";

const { coded, wrongType } = require("../../core/errors.js");
const { pathOfUrl } = require("../../modules/file_urls.js");
const native = require("../../native.js");

/**
 * @param {string | Uint8Array | {href: string}} path
 * @returns {string}
 */
function toPath(path) {
  if (path instanceof Uint8Array) {
    return toPath(native.decode(path, "utf8"));
  }
  if (typeof path !== "string") {
    if (typeof path?.href !== "string") {
      throw wrongType("path", "a string, a Buffer or a URL", path);
    }
    return toPath(pathOfUrl(path));
  }
  if (path.includes("\0")) {
    throw coded(TypeError, "ERR_INVALID_ARG_VALUE", "A path must not have null bytes");
  }
  return path;
}

/**
 * Calls `method` with the paths and then the rest.
 * @template Result
 * @param {string} syscall For the error.
 * @param {(...args: any[]) => Result} method
 * @param {any[]} paths
 */
function call(syscall, method, paths, ...rest) {
  const names = paths.map(toPath);
  try {
    return method(...names, ...rest);
  } catch (error) {
    if (error?.errno !== undefined) {
      const [path, dest] = names;
      const quoted = names.map((name) => ` '${name}'`).join(" ->");
      const reason = error.message.replace(/^./, (letter) => letter.toLowerCase());
      error.message = `${error.code}: ${reason}, ${syscall}${quoted}`;
      Object.assign(error, { syscall }, path !== undefined && { path }, dest && { dest });
    }
    throw error;
  }
}

/** The same for a descriptor. */
function callOn(syscall, method, fd, ...rest) {
  if (typeof fd !== "number") {
    throw wrongType("fd", "a number", fd);
  }
  return call(syscall, method, [], fd, ...rest);
}

/** @returns {Record<string, any>} Of an argument that may be just the encoding. */
function optionsOf(options) {
  return typeof options === "string" ? { encoding: options } : (options ?? {});
}

module.exports = { call, callOn, optionsOf, toPath };
