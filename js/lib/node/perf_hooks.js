// `perf_hooks`. All threads share one origin of time, so their clocks can be compared.
"use strict";

const { refusals } = require("../core/errors.js");
const { realNow } = require("../core/real_date.js");
const native = require("../native.js");

let entries = [];

function record(entryType, name, startTime, duration) {
  const entry = { name, entryType, startTime, duration };
  entries.push(entry);
  return entry;
}

/** @param {string | number} mark */
function timeOf(mark) {
  const time = entries.findLast((entry) => entry.name === mark)?.startTime ?? mark;
  if (typeof time !== "number") {
    throw new SyntaxError(`The "${mark}" performance mark has not been set`);
  }
  return time;
}

function clearer(type) {
  return (name) => {
    entries = entries.filter((each) => each.entryType !== type || (name && each.name !== name));
  };
}

const performance = {
  timeOrigin: realNow() - native.now(),
  now: () => native.now(),
  mark: (name) => record("mark", name, native.now(), 0),
  measure(name, first, second) {
    const { start = 0, end = native.now() } =
      typeof first === "object" ? first : { start: first, end: second };
    return record("measure", name, timeOf(start), timeOf(end) - timeOf(start));
  },
  getEntries: () => [...entries],
  getEntriesByName: (name) => entries.filter((entry) => entry.name === name),
  getEntriesByType: (type) => entries.filter((entry) => entry.entryType === type),
  clearMarks: clearer("mark"),
  clearMeasures: clearer("measure"),
};

module.exports = {
  ...refusals("perf_hooks", "PerformanceObserver createHistogram monitorEventLoopDelay"),
  performance,
};
