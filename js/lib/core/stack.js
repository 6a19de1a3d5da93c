// Puts an error's trace into words: in V8's form for its `stack`, which many scripts parse, or for
// the report of an uncaught error.
"use strict";

const native = require("../native.js");
const { Error } = require("./error_classes.js");
const { traceOf } = require("./traces.js");

/** @typedef {import("./traces.js").Trace} Trace */

const indent = "    at ";
const anonymous = "<anonymous>";
// Either may lack the name, and then the parentheses. A path may have some of its own.
const wasmFrame = /^(?:(?<name>.*) \()?(?<file>wasm:\/\/.*):wasm-function.*:(?<offset>0x\w+)\)?$/;
const scriptFrame =
  /^(?:(?<name>.*?) \((?=.*\)$))?(?<file>.*?)(?::(?<line>\d+):(?<column>\d+))?\)?$/;

/** The frames of this library and of built-in functions are no help. */
function isScriptFrame(line) {
  return !line.includes(" (backstop:") && !line.endsWith(" (native)");
}

/** What Error.prepareStackTrace is given for each frame. */
class CallSite {
  #text;
  #parts;

  /** @param {string} line */
  constructor(line) {
    this.#text = line.slice(indent.length);
    this.#parts = (wasmFrame.exec(this.#text) ?? scriptFrame.exec(this.#text))?.groups ?? {};
  }

  getFunctionName() {
    return this.#parts.name ?? null;
  }

  getFileName() {
    return this.#parts.file;
  }

  getScriptNameOrSourceURL() {
    return this.#parts.file;
  }

  /** A module counts as one line. */
  getLineNumber() {
    return this.#parts.offset ? 1 : Number(this.#parts.line) || null;
  }

  getColumnNumber() {
    const { offset, column } = this.#parts;
    return offset ? Number(offset) + 1 : Number(column) || null;
  }

  isEval() {
    return this.#parts.file === "<input>";
  }

  toString() {
    return this.#text;
  }
}

// QuickJS records none of this, so every frame is as that of a plain call in strict code.
const unrecorded = {
  getEvalOrigin: undefined,
  getFunction: undefined,
  getMethodName: null,
  getPromiseIndex: null,
  getThis: undefined,
  getTypeName: null,
  isAsync: false,
  isConstructor: false,
  isNative: false,
  isPromiseAll: false,
  isToplevel: true,
};
for (const [name, answer] of Object.entries(unrecorded)) {
  const method = { value: () => answer, writable: true, configurable: true };
  Object.defineProperty(CallSite.prototype, name, method);
}

/**
 * QuickJS's list has only the names of functions, so that is how `above` is found.
 * @param {Trace} trace
 */
function linesOf({ frames, runs, above }, asV8) {
  // QuickJS gives null if it has no memory for the list.
  const lines = native.joinFrames(frames ?? "", runs, asV8).split("\n");
  let first = 0;
  if (typeof above === "function") {
    const name = Object.getOwnPropertyDescriptor(above, "name")?.value;
    const start = `${indent}${(typeof name === "string" && name) || anonymous} (`;
    first = lines.findIndex((line) => line.startsWith(start)) + 1;
  }
  return lines.slice(first).filter((line) => line !== "" && isScriptFrame(line));
}

function withoutMissingName(line) {
  const start = `${indent}${anonymous} (`;
  return line.startsWith(start) ? indent + line.slice(start.length, -1) : line;
}

function headingOf(error) {
  try {
    return Error.prototype.toString.call(error);
  } catch {
    return "<error>";
  }
}

let isPreparing = false;

/** The script's own way to write a `stack`, which is not asked about the errors that it makes. */
function preparer() {
  // As in Node, it may be on a class with which the script has replaced ours.
  const prepareOf = (Class) => Class?.prepareStackTrace;
  const prepare = prepareOf(globalThis.Error) ?? prepareOf(Error);
  return typeof prepare === "function" && !isPreparing ? prepare : undefined;
}

/** @param {Trace} trace */
function write(error, trace) {
  if (typeof trace.limit !== "number") {
    return undefined;
  }
  const lines = linesOf(trace, true).slice(0, Math.max(trace.limit, 0)).map(withoutMissingName);
  const prepare = preparer();
  if (!prepare) {
    return [headingOf(error), ...lines].join("\n");
  }
  isPreparing = true;
  try {
    const sites = lines.map((line) => new CallSite(line));
    return prepare.call(Error, error, sites);
  } finally {
    isPreparing = false;
  }
}

/** @param {Trace} trace */
function stackOf(error, trace) {
  if (!Object.hasOwn(trace, "text")) {
    trace.text = write(error, trace);
  }
  return trace.text;
}

/** Nothing if the script's code fails in making it. */
function ownStackOf(thrown) {
  try {
    return thrown?.stack;
  } catch {
    return undefined;
  }
}

/** All frames, with the source lines of Wasm; or else the `stack` as the script would have it. */
function reportedFramesOf(thrown) {
  const trace = traceOf(thrown);
  const stack = trace && !preparer() ? undefined : ownStackOf(thrown);
  if (typeof stack === "string") {
    return stack;
  }
  return trace ? (trace.report ?? linesOf(trace, false).join("\n")) : "";
}

module.exports = { CallSite, isScriptFrame, reportedFramesOf, stackOf };
