// The order of the event loop, and what listens to it.
const assert = require("node:assert/strict");
const { EventEmitter, on, once } = require("node:events");
const readline = require("node:readline");
const { Readable } = require("node:stream");
const { json } = require("node:stream/consumers");
const { setTimeout: sleep } = require("node:timers/promises");
const { promisify } = require("node:util");
const { run } = require("./check.cjs");

run({
  async order() {
    const seen = [];
    await new Promise((resolve) => {
      setTimeout(() => {
        setTimeout(resolve, 1);
        setImmediate(() => seen.push("immediate"));
        Promise.resolve().then(() => seen.push("promise"));
        queueMicrotask(() => seen.push("microtask"));
        process.nextTick((word) => seen.push(word), "tick");
      });
    });
    assert.deepEqual(seen, ["tick", "promise", "microtask", "immediate"]);
  },

  async timers() {
    const seen = [];
    setTimeout(() => seen.push("first"), 1);
    setTimeout(() => seen.push("second"), 1);
    clearTimeout(setTimeout(assert.fail, 1));
    clearTimeout(Number(setTimeout(assert.fail, 1)));
    clearImmediate(setImmediate(assert.fail));
    setTimeout(assert.fail, 1e6).unref();
    await new Promise((resolve) => {
      const interval = setInterval(() => seen.push("again") === 4 && resolve(interval), 2);
    }).then(clearInterval);
    assert.equal(await promisify(setTimeout)(5, "value"), "value");
    assert.deepEqual(seen, ["first", "second", "again", "again"]);
  },

  async "what nothing catches goes to a listener"() {
    const [thrown, rejected] = [new Error("thrown"), new Error("rejected")];
    setImmediate(() => {
      throw thrown;
    });
    assert.equal((await once(process, "uncaughtException"))[0], thrown);
    Promise.reject(rejected);
    assert.equal((await once(process, "unhandledRejection"))[0], rejected);
  },

  async emitters() {
    const emitter = new EventEmitter();
    const events = on(emitter, "number", { close: ["end"] });
    sleep(1).then(() => [
      emitter.emit("number", 1),
      emitter.emit("number", 2),
      emitter.emit("end"),
    ]);
    assert.deepEqual(await Array.fromAsync(events), [[1], [2]]);
  },

  async lines() {
    const bytes = Buffer.from("één\r\ntwo\nlast");
    const input = Readable.from([bytes.subarray(0, 1), bytes.subarray(1)]);
    const lines = await Array.fromAsync(readline.createInterface({ input }));
    assert.deepEqual(lines, ["één", "two", "last"]);
  },

  async "all of a stream"() {
    const bytes = Buffer.from('["é"]');
    assert.deepEqual(await json(Readable.from([bytes.subarray(0, 3), bytes.subarray(3)])), ["é"]);
  },

  aborting() {
    const controller = new AbortController();
    const either = AbortSignal.any([new AbortController().signal, controller.signal]);
    const seen = [];
    controller.signal.addEventListener("abort", (event) => seen.push(event.type));
    controller.abort();
    controller.abort();
    assert.deepEqual([seen, controller.signal.reason.name], [["abort"], "AbortError"]);
    assert.equal(either.reason, controller.signal.reason);
  },
});
