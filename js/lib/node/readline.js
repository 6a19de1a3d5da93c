// `readline`. A terminal does its own line editing, so there is no history and no completion.
"use strict";

const { StringDecoder } = require("./string_decoder.js");

const { refusals } = require("../core/errors.js");
const EventEmitter = require("./events.js");
const { cursor } = require("./terminal.js");

class Interface extends EventEmitter {
  closed = false;
  #decoder = new StringDecoder("utf8");
  #unfinished = "";
  #answer;
  #prompt;
  #onData = (chunk) => this.write(chunk);
  #onEnd = () => {
    const last = this.#unfinished + this.#decoder.end();
    if (last !== "") {
      this.#deliver(last);
    }
    this.close();
  };

  constructor(first, second) {
    super();
    const { input, output, prompt = "> " } = first.input ? first : { input: first, output: second };
    this.input = input;
    this.output = output;
    this.#prompt = prompt;
    input.on("data", this.#onData).on("end", this.#onEnd).resume();
  }

  #deliver(text) {
    const line = text.replace(/\r$/, "");
    const answer = this.#answer;
    this.#answer = undefined;
    if (answer) {
      answer(line);
    } else {
      this.emit("line", line);
    }
  }

  write(chunk) {
    const text = typeof chunk === "string" ? chunk : this.#decoder.write(chunk);
    const lines = (this.#unfinished + text).split("\n");
    this.#unfinished = lines.pop();
    lines.forEach((line) => this.#deliver(line));
  }

  setPrompt(prompt) {
    this.#prompt = prompt;
  }

  getPrompt() {
    return this.#prompt;
  }

  prompt() {
    this.resume().output?.write(this.#prompt);
  }

  question(query, options, callback = options) {
    this.#answer = callback;
    this.resume().output?.write(query);
  }

  pause() {
    this.input.pause();
    return this;
  }

  resume() {
    this.input.resume();
    return this;
  }

  close() {
    if (!this.closed) {
      this.closed = true;
      this.input.off("data", this.#onData).off("end", this.#onEnd).pause();
      this.emit("close");
    }
  }

  [Symbol.asyncIterator]() {
    const events = EventEmitter.on(this, "line", { close: ["close"] });
    async function* lines() {
      for await (const [line] of events) {
        yield line;
      }
    }
    return lines();
  }
}

class PromisingInterface extends Interface {
  question(query) {
    return new Promise((resolve) => super.question(query, resolve));
  }
}

module.exports = {
  ...refusals("readline", "emitKeypressEvents"),
  ...cursor,
  Interface,
  createInterface: (first, second) => new Interface(first, second),
  promises: {
    Interface: PromisingInterface,
    createInterface: (first, second) => new PromisingInterface(first, second),
  },
};
