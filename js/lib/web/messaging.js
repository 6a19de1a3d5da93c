// MessageChannel and MessagePort. As in Node, a port has both kinds of listeners: those of `on` get
// the value, and those of `addEventListener` and `onmessage` an event. An open port keeps the loop
// alive from `ref` or its first listener for messages, until `unref` or the last one's removal.
"use strict";

const loop = require("../core/loop.js");
const native = require("../native.js");
const EventEmitter = require("../node/events.js");
const { deserialize, send, takeHandle } = require("./clone.js");
const { Event, MessageEvent } = require("./events.js");

const otherEnd = Symbol("otherEnd");
const receiveNow = Symbol("receiveNow");
/** So that a port which is answered at once leaves time for the timers. */
const mostMessagesInTurn = 1000;

class MessagePort extends EventEmitter {
  #handle;
  #hasRef = false;
  #isOpen = true;
  #onmessage = null;
  #source = { hasRef: () => this.#hasRef, poll: () => this.#poll() };

  /** @param {object} handle The native port. */
  constructor(handle) {
    super();
    this.#handle = handle;
    this.#followListeners();
  }

  #followListeners() {
    const isWithoutListener = (type) => type === "message" && this.listenerCount(type) === 0;
    this.on("removeListener", (type) => isWithoutListener(type) && this.unref());
    this.on("newListener", (type) => (isWithoutListener(type) ? this.ref() : this.start()));
  }

  #poll() {
    for (let count = 0; this.listenerCount("message") > 0; count += 1) {
      if (count === mostMessagesInTurn) {
        this.start();
        return;
      }
      const received = this[receiveNow]();
      if (!received) {
        break;
      }
      loop.runCallback(() => this.#deliver(received.message));
    }
    if (native.hasEnded(this.#handle)) {
      this.close();
    }
  }

  /** Unlike `emit`, this passes over a listener that an earlier one has removed. */
  #deliver(message) {
    for (const listener of this.rawListeners("message")) {
      if (this.rawListeners("message").includes(listener)) {
        listener.call(this, message);
      }
    }
  }

  /** @returns {{message: any} | null | undefined} Null if the channel is closed. */
  [receiveNow]() {
    const sent = native.receive(this.#handle);
    return sent && { message: deserialize(...sent) };
  }

  [takeHandle]() {
    return this.#giveUp();
  }

  #giveUp() {
    this.#isOpen = false;
    loop.removeSource(this.#source);
    return this.#handle;
  }

  postMessage(value, transfers) {
    send(this.#handle, value, transfers);
  }

  start() {
    if (this.#isOpen) {
      loop.addSource(this.#source);
    }
  }

  close() {
    if (this.#isOpen) {
      native.closePort(this.#giveUp());
      loop.addTick(() => this.emit("close"));
    }
  }

  ref() {
    this.#hasRef = true;
    this.start();
  }

  unref() {
    this.#hasRef = false;
  }

  hasRef() {
    return this.#hasRef && this.#isOpen;
  }

  removeAllListeners(...types) {
    super.removeAllListeners(...types);
    if (types.length === 0) {
      this.#followListeners();
    }
    return this;
  }

  addEventListener(type, listener, options) {
    const adapter = (data) => {
      if (options?.once) {
        this.off(type, adapter);
      }
      const event = type === "message" ? new MessageEvent(type, { data }) : new Event(type);
      listener.call(this, Object.assign(event, { target: this }));
    };
    // By this property, `off` finds the adapter from the listener.
    this.on(type, Object.assign(adapter, { listener }));
  }

  removeEventListener(type, listener) {
    this.off(type, listener);
  }

  get onmessage() {
    return this.#onmessage;
  }

  set onmessage(listener) {
    if (this.#onmessage) {
      this.removeEventListener("message", this.#onmessage);
    }
    this.#onmessage = typeof listener === "function" ? listener : null;
    if (this.#onmessage) {
      this.addEventListener("message", listener);
    }
  }
}

class MessageChannel {
  constructor() {
    const [first, second] = native.makeChannel();
    this.port1 = new MessagePort(first);
    this.port2 = new MessagePort(second);
    // A port that is collected closes its channel, so each keeps the other.
    Object.defineProperty(this.port1, otherEnd, { value: second });
    Object.defineProperty(this.port2, otherEnd, { value: first });
  }
}

/** @param {MessagePort} port */
function receiveMessageOnPort(port) {
  return port[receiveNow]() ?? undefined;
}

module.exports = { MessageChannel, MessagePort, receiveMessageOnPort };
