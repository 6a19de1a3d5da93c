// Threads, their messages and their shared memory. Each worker runs one of `jobs`.
const assert = require("node:assert/strict");
const { once } = require("node:events");
const { setTimeout: sleep } = require("node:timers/promises");
const { Worker, isMainThread, parentPort, workerData } = require("node:worker_threads");
const { bytesOf, run } = require("./check.cjs");

const additions = 100000;
const guestOf = ({ module, memory }) =>
  new WebAssembly.Instance(module, { host: { memory } }).exports;

const jobs = {
  add: (data) => guestOf(data).add(additions),
  waitInWasm: (data) => parentPort.postMessage(guestOf(data).wait()),
  waitInScript: ({ cells }) => parentPort.postMessage(Atomics.wait(cells, 1, 0)),
  echo: () => parentPort.once("message", ({ port, value }) => port.postMessage([value])),
  exit: () => process.exit(5),
  fail: () => assert.fail(new RangeError("in the worker")),
  spin() {
    parentPort.postMessage("spinning");
    for (;;) {
      performance.now();
    }
  },
};

function start(job, data, options) {
  return new Worker(__filename, { workerData: { job, ...data }, ...options });
}

function makeShared() {
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 2, shared: true });
  return { module: new WebAssembly.Module(bytesOf("workers")), memory };
}

async function wake(worker, cells) {
  const answer = once(worker, "message");
  while (Atomics.notify(cells, 1) === 0) {
    await sleep(1);
  }
  return (await answer)[0];
}

const checks = {
  async "a module and a memory are shared"() {
    const shared = makeShared();
    await Promise.all([1, 2, 3].map(() => once(start("add", shared), "exit")));
    assert.equal(new Int32Array(shared.memory.buffer)[0], 3 * additions);
  },

  async "a script wakes those that wait"() {
    const shared = makeShared();
    assert.equal(await wake(start("waitInWasm", shared), new Int32Array(shared.memory.buffer)), 0);
    for (const buffer of [shared.memory.buffer, new SharedArrayBuffer(8)]) {
      const cells = new Int32Array(buffer);
      assert.equal(await wake(start("waitInScript", { cells }), cells), "ok");
      assert.equal(Atomics.wait(cells, 1, 0, 1), "timed-out");
      assert.equal(Atomics.wait(cells, 1, 1), "not-equal");
    }
  },

  async "a port can be sent"() {
    const { port1, port2 } = new MessageChannel();
    start("echo").postMessage({ port: port2, value: new Set([1n]) }, [port2]);
    const event = await new Promise((resolve) => (port1.onmessage = resolve));
    assert.deepEqual(event.data, [new Set([1n])]);
    port1.close();
  },

  async "a listener that is removed in time is not called"() {
    const { port1, port2 } = new MessageChannel();
    port1.on("message", () => port1.off("message", assert.fail)).on("message", assert.fail);
    port2.postMessage(1);
    assert.deepEqual(await once(port1, "message"), [1]);
    port1.close();
  },

  async "a port keeps the loop alive while it has a ref"() {
    const { port1: port } = new MessageChannel();
    assert.equal(port.hasRef(), false);
    assert.equal(port.on("message", assert.fail).hasRef(), true);
    assert.equal(port.off("message", assert.fail).hasRef(), false);
    port.on("close", () => {}).removeAllListeners();
    assert.equal(port.on("message", assert.fail).hasRef(), true);
    port.off("message", assert.fail).ref();
    await new Promise((resolve) => setTimeout(resolve, 5).unref());
    port.unref();
  },

  async "a port closes with its other end"() {
    const { port1, port2 } = new MessageChannel();
    port1.ref();
    port2.close();
    await once(port1, "close");
  },

  async "a worker ends by itself"() {
    assert.deepEqual(await once(start("exit"), "exit"), [5]);
    const [error] = await once(start("fail"), "error");
    assert(error instanceof RangeError && error.message === "in the worker");
    assert.deepEqual(await once(new Worker("process.exitCode = 6", { eval: true }), "exit"), [6]);
  },

  async "a worker can be stopped, or left running"() {
    const [stopped, left] = [start("spin"), start("waitInWasm", makeShared())];
    await once(stopped, "message");
    assert.equal(await stopped.terminate(), 1);
    left.unref();
  },
};

if (isMainThread) {
  run(checks);
} else {
  jobs[workerData.job](workerData);
}
