// EventTarget and its events. There is no tree of targets, so nothing bubbles.
"use strict";

const { runReporting } = require("../core/loop.js");
const native = require("../native.js");

class DOMException extends Error {
  constructor(message = "", name = "Error") {
    super(message);
    Object.defineProperty(this, "name", { value: name, writable: true, configurable: true });
  }
}

const stopped = new WeakSet();

class Event {
  target = null;
  currentTarget = null;
  defaultPrevented = false;
  timeStamp = native.now();

  constructor(type, options) {
    this.type = `${type}`;
    this.bubbles = Boolean(options?.bubbles);
    this.cancelable = Boolean(options?.cancelable);
  }

  preventDefault() {
    this.defaultPrevented = this.cancelable;
  }

  stopPropagation() {}

  stopImmediatePropagation() {
    stopped.add(this);
  }
}

class CustomEvent extends Event {
  constructor(type, options) {
    super(type, options);
    this.detail = options?.detail ?? null;
  }
}

class MessageEvent extends Event {
  constructor(type, options) {
    super(type, options);
    this.data = options?.data;
    this.ports = options?.ports ?? [];
  }
}

class EventTarget {
  /** @type {Map<string, Map<any, boolean>>} For each listener, whether it is called only once. */
  #listeners = new Map();

  addEventListener(type, listener, options) {
    if (!this.#listeners.has(type)) {
      this.#listeners.set(type, new Map());
    }
    if (listener) {
      this.#listeners.get(type).set(listener, Boolean(options?.once));
      options?.signal?.addEventListener("abort", () => this.removeEventListener(type, listener));
    }
  }

  removeEventListener(type, listener) {
    this.#listeners.get(type)?.delete(listener);
  }

  dispatchEvent(event) {
    const listeners = this.#listeners.get(event.type);
    event.target = this;
    event.currentTarget = this;
    for (const [listener, isOnce] of [...(listeners ?? [])]) {
      if (!stopped.has(event) && (isOnce ? listeners.delete(listener) : listeners.has(listener))) {
        runReporting(() =>
          typeof listener === "function" ? listener.call(this, event) : listener.handleEvent(event),
        );
      }
    }
    return !event.defaultPrevented;
  }
}

module.exports = { CustomEvent, DOMException, Event, EventTarget, MessageEvent };
