// WASI's clocks, and waiting for them.
"use strict";

const { wait } = require("../../core/atomics.js");
const { realNow } = require("../../core/real_date.js");
const native = require("../../native.js");
const { fail, millisecondsOf, nanosecondsOf } = require("./abi.js");

const subscription = { size: 48, tag: 8, clock: 16, timeout: 24, flags: 40 };
const event = { size: 32, typeShift: 16 };
const clockTag = 0;
const absoluteFlag = 1;
const microsecondsInMillisecond = 1000;

function processorTime() {
  const { user, system } = native.resourceUsage();
  return (user + system) / microsecondsInMillisecond;
}

/** By their numbers, in milliseconds. */
const clocks = [realNow, native.now, processorTime, processorTime];

function timeOn(clock) {
  return (clocks[clock] ?? fail("EINVAL"))();
}

/** @param {DataView} view */
function readSubscription(view) {
  const tag = view.getUint8(subscription.tag);
  // A descriptor always counts as ready, and the call that follows blocks.
  let delay = 0;
  if (tag === clockTag) {
    const isAbsolute = view.getUint8(subscription.flags) & absoluteFlag;
    const start = isAbsolute ? timeOn(view.getUint32(subscription.clock, true)) : 0;
    delay = Math.max(millisecondsOf(view.getBigUint64(subscription.timeout, true)) - start, 0);
  }
  return { userData: view.getBigUint64(0, true), tag, delay };
}

/** @param {InstanceType<typeof import("./abi.js").GuestMemory>} memory */
function clockCalls(memory) {
  return {
    clock_time_get: (clock, _precision, result) =>
      memory.setLongs(result, nanosecondsOf(timeOn(clock))),

    clock_res_get(clock, result) {
      timeOn(clock);
      memory.setLongs(result, nanosecondsOf(1));
    },

    poll_oneoff(subscriptions, events, count, result) {
      const all = Array.from({ length: count > 0 ? count : fail("EINVAL") }, (_, index) =>
        readSubscription(memory.view(subscriptions + index * subscription.size, subscription.size)),
      );
      const least = all.reduce((shortest, { delay }) => Math.min(shortest, delay), Infinity);
      wait(new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)), 0, 0, least);
      const ready = all.filter(({ delay }) => delay === least);
      ready.forEach(({ userData, tag }, index) => {
        memory.setLongs(events + index * event.size, userData, tag << event.typeShift, 0, 0);
      });
      memory.setWords(result, ready.length);
    },
  };
}

module.exports = { clockCalls };
