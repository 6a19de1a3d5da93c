// The event loop, in Node's order: timers, then input and messages, then immediates. The callbacks
// of `process.nextTick` and of promises run after each of those.
"use strict";

const native = require("../native.js");

/**
 * @typedef {object} Timer
 * @property {number} dueAt
 * @property {() => boolean} hasRef Whether it keeps the loop alive.
 * @property {() => void} fire
 *
 * @typedef {object} Source Where events come from that another thread or process causes.
 * @property {(hasInput: boolean) => void} poll Runs the callbacks of those that have come.
 * @property {() => boolean} hasRef
 * @property {boolean} [wantsInput] Whether it reads the standard input.
 */

/** @type {Timer[]} The earliest is last. */
const timers = [];
/** @type {Set<Omit<Timer, "dueAt">>} */
const immediates = new Set();
/** @type {Set<Source>} */
const sources = new Set();
/** @type {(() => void)[]} */
let ticks = [];
let hasNewSource = false;

/** @param {() => void} callback */
function runReporting(callback) {
  try {
    callback();
  } catch (thrown) {
    require("./uncaught.js").handleException(thrown);
  }
}

function runMicrotasks() {
  let rejections;
  do {
    while (ticks.length > 0) {
      const due = ticks;
      ticks = [];
      due.forEach(runReporting);
    }
    runReporting(native.runJobs);
    if (ticks.length === 0) {
      rejections = native.takeRejections();
      for (const [promise, reason] of rejections ?? []) {
        runReporting(() => require("./uncaught.js").handleRejection(reason, promise));
      }
    }
  } while (ticks.length > 0 || rejections);
}

/**
 * Runs one event's callback, and all that it queues to run at once.
 * @param {() => void} callback
 */
function runCallback(callback) {
  runReporting(callback);
  runMicrotasks();
}

/** The first position whose timer is due no later than `time`. */
function positionOf(time) {
  let low = 0;
  let high = timers.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (timers[middle].dueAt > time) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/** @param {Timer} timer */
function addTimer(timer) {
  timers.splice(positionOf(timer.dueAt), 0, timer);
}

/** @param {Timer} timer */
function removeTimer(timer) {
  const position = timers.indexOf(timer, positionOf(timer.dueAt));
  if (position >= 0) {
    timers.splice(position, 1);
  }
}

/** @param {Source} source */
function addSource(source) {
  sources.add(source);
  hasNewSource = true;
}

function isAlive() {
  const hasRef = (each) => each.hasRef();
  return timers.some(hasRef) || immediates.values().some(hasRef) || sources.values().some(hasRef);
}

function runTimers() {
  const now = native.now();
  while (timers.length > 0 && timers.at(-1).dueAt <= now) {
    const timer = timers.pop();
    runCallback(() => timer.fire());
  }
}

function pollSources() {
  const isBusy = immediates.size > 0 || hasNewSource || !isAlive();
  const patience = isBusy ? 0 : (timers.at(-1)?.dueAt ?? Infinity) - native.now();
  const wantsInput = sources.values().some((source) => source.wantsInput);
  hasNewSource = false;
  const hasInput = native.wait(patience, wantsInput);
  for (const source of [...sources]) {
    if (sources.has(source)) {
      runCallback(() => source.poll(hasInput));
    }
  }
}

function runImmediates() {
  for (const immediate of [...immediates]) {
    if (immediates.delete(immediate)) {
      runCallback(() => immediate.fire());
    }
  }
}

function run() {
  while (isAlive()) {
    runTimers();
    pollSources();
    runImmediates();
  }
}

module.exports = {
  addSource,
  addTimer,
  immediates,
  isAlive,
  removeTimer,
  run,
  runCallback,
  runReporting,
  /** @param {Source} source */
  removeSource: (source) => sources.delete(source),
  /** @param {() => void} callback */
  addTick: (callback) => ticks.push(callback),
};
