// `console`.
"use strict";

const native = require("../native.js");
const process = require("./process.js");

const indentation = "  ";

function isPlain(value, position) {
  if (typeof value === "string") {
    return position > 0 || !value.includes("%");
  }
  return typeof value === "boolean" || (typeof value === "number" && !Object.is(value, -0));
}

/** Most lines need nothing of `util.format`, which takes time to load. */
function format(values) {
  const isOneText = values.length === 1 && typeof values[0] === "string";
  return isOneText || values.every(isPlain)
    ? values.join(" ")
    : require("./inspect.js").format(...values);
}

/**
 * @param {() => {write: Function}} getOutput
 * @param {() => {write: Function}} getErrors
 */
function makeMethods(getOutput, getErrors) {
  const counts = new Map();
  const starts = new Map();
  let indent = "";

  const printer = (getStream) => {
    return (...values) => {
      const text = format(values);
      getStream().write(`${indent === "" ? text : text.replace(/^/gm, indent)}\n`);
    };
  };
  const log = printer(getOutput);
  const error = printer(getErrors);
  const group = (...values) => {
    if (values.length > 0) {
      log(...values);
    }
    indent += indentation;
  };
  const timeLog = (label = "default", ...values) => {
    log(`${label}: ${(native.now() - starts.get(label)).toFixed(3)}ms`, ...values);
  };

  return {
    log,
    info: log,
    debug: log,
    table: log,
    error,
    warn: error,
    group,
    groupCollapsed: group,
    timeLog,
    groupEnd() {
      indent = indent.slice(indentation.length);
    },
    dir(value, options) {
      log(require("./inspect.js").inspect(value, options));
    },
    trace(...values) {
      const trace = { name: "Trace", message: format(values), stack: "" };
      require("../core/traces.js").captureStackTrace(trace);
      error(trace.stack);
    },
    assert(condition, ...values) {
      if (!condition) {
        error(values.length > 0 ? `Assertion failed: ${format(values)}` : "Assertion failed");
      }
    },
    count(label = "default") {
      counts.set(label, (counts.get(label) ?? 0) + 1);
      log(`${label}: ${counts.get(label)}`);
    },
    countReset(label = "default") {
      counts.delete(label);
    },
    time(label = "default") {
      starts.set(label, native.now());
    },
    timeEnd(label = "default") {
      timeLog(label);
      starts.delete(label);
    },
  };
}

class Console {
  constructor(first, second) {
    const { stdout, stderr = stdout } = first.write ? { stdout: first, stderr: second } : first;
    const methods = makeMethods(
      () => stdout,
      () => stderr,
    );
    Object.assign(this, methods);
  }
}

const methods = makeMethods(
  () => process.stdout,
  () => process.stderr,
);

module.exports = { console: { ...methods, Console } };
