// A Worker, as the thread that starts it sees it. core/worker_start.js is the other side.
//
// Two channels join them: the script's messages go through one, and the start and any error through
// the *control* channel. A worker writes to the standard streams itself.
"use strict";

const { coded, refusal } = require("../core/errors.js");
const loop = require("../core/loop.js");
const { pathOfLocation } = require("../modules/file_urls.js");
const native = require("../native.js");
const { deserialize, send } = require("../web/clone.js");
const { MessageChannel, receiveMessageOnPort } = require("../web/messaging.js");
const EventEmitter = require("./events.js");
const path = require("./path.js");
const process = require("./process.js");

function programOf(location, options) {
  const text = `${location}`;
  if (options.eval) {
    return { source: text };
  }
  if (text.startsWith("data:")) {
    return { source: `import(${JSON.stringify(text)});` };
  }
  if (!/^(file:|\.{0,2}\/)/.test(text)) {
    const message = `The worker's script must be an absolute path, or begin with ./ or ../: ${text}`;
    throw coded(TypeError, "ERR_WORKER_PATH", message);
  }
  return { path: path.resolve(pathOfLocation(location)) };
}

class Worker extends EventEmitter {
  #port;
  #control;
  #thread;
  #hasRef = true;
  /** @type {PromiseWithResolvers<number>} */
  #exit = Promise.withResolvers();
  #source = { hasRef: () => this.#hasRef, poll: () => this.#poll() };

  constructor(location, options = {}) {
    super();
    if (options.stdin || options.stdout || options.stderr) {
      refusal("A worker with streams of its own")();
    }
    const { port1, port2 } = new MessageChannel();
    const [control, itsControl] = native.makeChannel();
    this.threadId = native.takeThreadId();
    const order = {
      ...programOf(location, options),
      argv: (options.argv ?? []).map(String),
      env: { ...(typeof options.env === "object" ? options.env : process.env) },
      port: port2,
      threadId: this.threadId,
      workerData: options.workerData,
    };
    send(control, order, [port2, ...(options.transferList ?? [])]);
    this.#port = port1;
    this.#control = control;
    this.#thread = native.startWorker(itsControl);
    loop.addSource(this.#source);
  }

  /** All that a worker has sent comes before its error, and that before its exit. */
  #poll() {
    const [status, isOutOfMemory] = native.workerEnding(this.#thread) ?? [];
    const reports = [];
    for (let sent; (sent = native.receive(this.#control)); ) {
      reports.push(deserialize(...sent));
    }
    if (reports.some(({ kind }) => kind === "online")) {
      loop.runCallback(() => this.emit("online"));
    }
    for (let received; (received = receiveMessageOnPort(this.#port)); ) {
      loop.runCallback(() => this.emit("message", received.message));
    }
    for (const { thrown, frames } of reports.filter(({ kind }) => kind === "error")) {
      if (thrown instanceof Error && frames) {
        require("../core/traces.js").setTrace(thrown, { report: frames, text: thrown.stack });
      }
      loop.runCallback(() => this.emit("error", thrown));
    }
    if (isOutOfMemory) {
      const message = "a worker ran out of memory; --max-memory sets the limit";
      loop.runCallback(() => this.emit("error", coded(Error, "ERR_WORKER_OUT_OF_MEMORY", message)));
    }
    if (status !== undefined) {
      loop.removeSource(this.#source);
      this.#port.close();
      this.threadId = -1;
      this.#exit.resolve(status);
      this.emit("exit", status);
    }
  }

  postMessage(value, transfers) {
    this.#port.postMessage(value, transfers);
  }

  terminate() {
    this.ref();
    native.stopWorker(this.#thread);
    return this.#exit.promise;
  }

  ref() {
    this.#hasRef = true;
  }

  unref() {
    this.#hasRef = false;
  }
}

module.exports = { Worker };
