// `path`: the kept library, with what Node has added since.
"use strict";

const path = require("kept/path-browserify/index.js");

const { refusals } = require("../core/errors.js");
const native = require("../native.js");

const { resolve } = path;

module.exports = Object.assign(path, refusals("path", "matchesGlob"), {
  // The library would ask the global `process`, which a script may have replaced.
  resolve(...parts) {
    const isAbsolute = parts.some((part) => path.isAbsolute(part));
    return isAbsolute ? resolve(...parts) : resolve(native.workingDirectory(), ...parts);
  },
  toNamespacedPath: (file) => file,
  win32: { sep: "\\", ...refusals("path.win32", "basename dirname isAbsolute join parse resolve") },
});
