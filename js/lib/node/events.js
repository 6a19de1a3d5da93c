// `events`: the kept library, with what Node has added since.
"use strict";

const EventEmitter = require("kept/events/events.js");

/** The arguments of each event called `name`, until one of the events in `close`. */
function on(emitter, name, { close = [] } = {}) {
  const waiting = [];
  let wake = () => {};
  let ending;
  const listeners = [
    [name, (...args) => waiting.push(args)],
    ["error", (error) => (ending = { error })],
    ...close.map((event) => [event, () => (ending = {})]),
  ].flatMap(([event, listener]) => [
    [event, listener],
    [event, () => wake()],
  ]);
  listeners.forEach(([event, listener]) => emitter.on(event, listener));

  async function* iterate() {
    try {
      while (waiting.length > 0 || !ending) {
        if (waiting.length > 0) {
          yield waiting.shift();
        } else {
          await new Promise((resolve) => (wake = () => resolve(undefined)));
        }
      }
      if ("error" in ending) {
        throw ending.error;
      }
    } finally {
      listeners.forEach(([event, listener]) => emitter.off(event, listener));
    }
  }
  return iterate();
}

function setMaxListeners(count, ...emitters) {
  if (emitters.length === 0) {
    EventEmitter.defaultMaxListeners = count;
  }
  emitters.forEach((emitter) => emitter.setMaxListeners?.(count));
}

module.exports = Object.assign(EventEmitter, { on, setMaxListeners });
