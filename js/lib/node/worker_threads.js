// `worker_threads`.
"use strict";

const { refusals } = require("../core/errors.js");
const native = require("../native.js");
const { MessageChannel, MessagePort, receiveMessageOnPort } = require("../web/messaging.js");
const { Worker } = require("./worker.js");

const order = native.control && require("../core/worker_start.js").order;

module.exports = {
  ...refusals("worker_threads", "BroadcastChannel getEnvironmentData setEnvironmentData"),
  MessageChannel,
  MessagePort,
  SHARE_ENV: Symbol.for("nodejs.worker_threads.SHARE_ENV"),
  Worker,
  isMainThread: !order,
  parentPort: order?.port ?? null,
  receiveMessageOnPort,
  resourceLimits: {},
  threadId: order?.threadId ?? 0,
  workerData: order ? order.workerData : null,
};
