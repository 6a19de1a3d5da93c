// The options in the variable NODE_OPTIONS that mean something here. Others are ignored.
"use strict";

const native = require("../native.js");

/** @param {string} options */
function apply(options) {
  for (const option of options.split(/\s+/)) {
    const [name, value] = option.replaceAll("_", "-").split("=");
    if (name === "--expose-gc") {
      globalThis.gc = () => native.collectGarbage();
    } else if (name === "--stack-trace-limit" && /^\d+$/.test(value)) {
      Reflect.set(Error, "stackTraceLimit", Number(value));
    }
  }
}

module.exports = { apply };
