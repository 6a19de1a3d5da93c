// What becomes of a value that is thrown and not caught: a listener's call, or a report and the end.
"use strict";

const native = require("../native.js");
const process = require("../node/process.js");
const { Error } = require("./error_classes.js");
const { writeText } = require("./output.js");
const { isScriptFrame, reportedFramesOf } = require("./stack.js");
const { adopt } = require("./traces.js");

// As in Node.
const uncaughtStatus = 1;
const failedListenerStatus = 7;

const mostFrames = 64;

/** Only the script's frames, with repetitions folded. */
function tidy(frames) {
  const lines = [];
  let previous;
  let repeats = 0;
  for (const line of frames.split("\n")) {
    if (!isScriptFrame(line)) {
      continue;
    }
    if (line === previous) {
      repeats += 1;
      continue;
    }
    if (repeats > 0) {
      lines.push(`    ... ${repeats} more of the same`);
    }
    repeats = 0;
    previous = line;
    if (line !== "") {
      lines.push(line);
    }
  }
  return lines.length > mostFrames ? [...lines.slice(0, mostFrames), "    ..."] : lines;
}

function isWasmException(thrown) {
  return thrown instanceof require("../wasm/entities.js").Exception;
}

/** Emscripten's script throws the object's address, or in a debug build an object that has it. */
function explainAsCpp(thrown, hasLeftWasm) {
  if (isWasmException(thrown)) {
    return native.explainThrown(thrown);
  }
  const address = hasLeftWasm && typeof thrown === "number" ? thrown : thrown?.excPtr;
  return Number.isSafeInteger(address) ? native.explainThrown(address) : undefined;
}

function causeOf(thrown, hasLeftWasm) {
  const explanation = explainAsCpp(thrown, hasLeftWasm);
  if (explanation) {
    return `C++ exception ${explanation}`;
  }
  if (isWasmException(thrown)) {
    return `WebAssembly.Exception with the payload (${native.describePayload(thrown)})`;
  }
  if (thrown instanceof Error) {
    const cause = Error.prototype.toString.call(thrown);
    const callee = cause === "TypeError: not a function" && require("./callee.js").calleeOf(thrown);
    return callee ? `TypeError: ${callee} is not a function` : cause;
  }
  return require("../node/inspect.js").inspect(thrown);
}

/** The lines of a report, which are safe on a terminal. */
function describe(thrown) {
  try {
    const wasmFrames = native.backtraceOf(thrown);
    const cause = causeOf(thrown, wasmFrames !== "");
    const stack = wasmFrames || reportedFramesOf(thrown);
    const frames = stack.startsWith(cause) ? stack.slice(cause.length) : stack;
    return [...cause.split("\n"), ...tidy(frames)].map(native.printable).join("\n");
  } catch {
    return "value that cannot be shown";
  }
}

/** `shown` is what the user is told of. */
function fail(thrown, status, shown = thrown) {
  if (native.control) {
    require("./worker_start.js").reportToParent(thrown, describe);
  } else {
    writeText(2, `wasm-run: uncaught ${describe(shown)}\n`);
  }
  try {
    process.exit(status);
  } finally {
    native.exit(status);
  }
}

function handleException(thrown, origin = "uncaughtException", shown = thrown) {
  let isHandled;
  try {
    adopt(thrown);
    process.emit("uncaughtExceptionMonitor", thrown, origin);
    isHandled = process.emit("uncaughtException", thrown, origin);
  } catch (again) {
    fail(again, failedListenerStatus);
  }
  if (!isHandled) {
    fail(thrown, uncaughtStatus, shown);
  }
}

/** As in Node, listeners and a worker's parent can count on an error. */
function asError(reason) {
  if (typeof reason === "object" && reason !== null && Object.hasOwn(reason, "stack")) {
    return reason;
  }
  const error = new Error(`nothing handles a promise that was rejected with ${describe(reason)}`);
  return Object.assign(error, { code: "ERR_UNHANDLED_REJECTION" });
}

function handleRejection(reason, promise) {
  adopt(reason);
  if (!process.emit("unhandledRejection", reason, promise)) {
    handleException(asError(reason), "unhandledRejection", reason);
  }
}

module.exports = { handleException, handleRejection };
