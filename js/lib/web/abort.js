// AbortController and AbortSignal.
"use strict";

const { setTimeout } = require("../node/timers.js");
const { DOMException, Event, EventTarget } = require("./events.js");

/** @param {AbortSignal} signal */
function abort(signal, reason = new DOMException("This operation was aborted", "AbortError")) {
  if (!signal.aborted) {
    Object.assign(signal, { aborted: true, reason });
    const event = new Event("abort");
    signal.onabort?.(event);
    signal.dispatchEvent(event);
  }
  return signal;
}

class AbortSignal extends EventTarget {
  aborted = false;
  reason;
  onabort = null;

  throwIfAborted() {
    if (this.aborted) {
      throw this.reason;
    }
  }

  static abort(reason) {
    return abort(new AbortSignal(), reason);
  }

  static any(sources) {
    const signal = new AbortSignal();
    for (const source of sources) {
      const follow = () => abort(signal, source.reason);
      if (source.aborted) {
        return follow();
      }
      source.addEventListener("abort", follow);
    }
    return signal;
  }

  static timeout(delay) {
    const signal = new AbortSignal();
    const reason = new DOMException("The operation was aborted due to timeout", "TimeoutError");
    setTimeout(abort, delay, signal, reason).unref();
    return signal;
  }
}

class AbortController {
  signal = new AbortSignal();

  abort(reason) {
    abort(this.signal, reason);
  }
}

module.exports = { AbortController, AbortSignal };
