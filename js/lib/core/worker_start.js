// A worker's side of its start and its failure. node/worker.js is the parent's side.
"use strict";

const native = require("../native.js");
const commonjs = require("../modules/commonjs.js");
const process = require("../node/process.js");
const { deserialize, send } = require("../web/clone.js");

/** What the parent has sent. A parent that is gone already has sent it too. */
const order = deserialize(...native.receive(native.control));

function start() {
  process.argv = [process.execPath, order.path ?? "[worker eval]", ...order.argv];
  process.env = order.env;
  send(native.control, { kind: "online" });
  if (order.path === undefined) {
    commonjs.runText(order.source, "[worker eval]");
  } else {
    commonjs.runMain(order.path);
  }
}

/**
 * @param {unknown} thrown
 * @param {(thrown: unknown) => string} describe For what only this thread can explain.
 */
function reportToParent(thrown, describe) {
  try {
    const isClear = thrown instanceof Error || native.backtraceOf(thrown) === "";
    const clear = isClear ? thrown : new Error(describe(thrown));
    const frames = require("./stack.js").reportedFramesOf(clear);
    send(native.control, { kind: "error", thrown: clear, frames });
  } catch {
    send(native.control, { kind: "error", thrown: new Error(describe(thrown)) });
  }
}

module.exports = { order, reportToParent, start };
