// `timers` and `timers/promises`.
"use strict";

const { requireFunction } = require("../core/errors.js");
const loop = require("../core/loop.js");
const native = require("../native.js");

const longestDelay = 2 ** 31 - 1;

/** @type {Map<number, Timeout>} Those that are pending, and that a script has made a number of. */
const timersById = new Map();
let lastId = 0;

class Scheduled {
  #hasRef = true;
  // A closure over `this` would make a cycle, and keep a large argument until the next collection.
  #callback;
  #args;

  constructor(callback, args) {
    requireFunction(callback);
    this.#callback = callback;
    this.#args = args;
  }

  fire() {
    Reflect.apply(this.#callback, this, this.#args);
  }

  ref() {
    this.#hasRef = true;
    return this;
  }

  unref() {
    this.#hasRef = false;
    return this;
  }

  hasRef() {
    return this.#hasRef;
  }
}

class Timeout extends Scheduled {
  dueAt = 0;
  #id = ++lastId;
  #isClosed = false;
  #delay;
  #repeats;

  constructor(callback, delay, args, repeats) {
    super(callback, args);
    this.#delay = delay >= 1 && delay <= longestDelay ? Number(delay) : 1;
    this.#repeats = repeats;
    this.#schedule();
  }

  #schedule() {
    this.dueAt = native.now() + this.#delay;
    loop.addTimer(this);
  }

  fire() {
    if (this.#repeats) {
      this.#schedule();
    } else {
      timersById.delete(this.#id);
    }
    super.fire();
  }

  refresh() {
    if (!this.#isClosed) {
      loop.removeTimer(this);
      this.#schedule();
    }
    return this;
  }

  close() {
    this.#isClosed = true;
    loop.removeTimer(this);
    timersById.delete(this.#id);
    return this;
  }

  [Symbol.toPrimitive]() {
    timersById.set(this.#id, this);
    return this.#id;
  }
}

class Immediate extends Scheduled {
  constructor(callback, args) {
    super(callback, args);
    loop.immediates.add(this);
  }
}

function setTimeout(callback, delay, ...args) {
  return new Timeout(callback, delay, args, false);
}

function setInterval(callback, delay, ...args) {
  return new Timeout(callback, delay, args, true);
}

function setImmediate(callback, ...args) {
  return new Immediate(callback, args);
}

function clearTimeout(timer) {
  (timer instanceof Timeout ? timer : timersById.get(Number(timer)))?.close();
}

function clearImmediate(immediate) {
  loop.immediates.delete(immediate);
}

function queueMicrotask(callback) {
  requireFunction(callback);
  Promise.resolve().then(() => loop.runReporting(callback));
}

const promises = {
  setTimeout: (delay, value) => new Promise((resolve) => setTimeout(resolve, delay, value)),
  setImmediate: (value) => new Promise((resolve) => setImmediate(resolve, value)),
};
setTimeout[Symbol.for("nodejs.util.promisify.custom")] = promises.setTimeout;
setImmediate[Symbol.for("nodejs.util.promisify.custom")] = promises.setImmediate;

module.exports = {
  clearImmediate,
  clearInterval: clearTimeout,
  clearTimeout,
  promises,
  queueMicrotask,
  setImmediate,
  setInterval,
  setTimeout,
};
