// JSPI: Wasm that waits for a promise.
const assert = require("node:assert/strict");
const { setTimeout: sleep } = require("node:timers/promises");
const { instantiate, run } = require("./check.cjs");

const refusal = new RangeError("negative");
let action;

async function wait(value) {
  await sleep(value % 10);
  if (value < 0) {
    throw refusal;
  }
  return value;
}

const guest = instantiate("suspension", {
  wait: new WebAssembly.Suspending(wait),
  call: () => action(),
});
const [sum, lenient, later, trap] = ["sum", "lenient", "later", "trap"].map((name) =>
  WebAssembly.promising(guest[name]),
);

run({
  async "calls wait side by side"() {
    assert.deepEqual(await Promise.all([sum(9), sum(1), sum(5)]), [109, 101, 105]);
  },

  async "a rejection is a throw in the guest"() {
    assert.equal(await lenient(-1), -1);
    assert.equal(await sum(-1).catch((thrown) => thrown), refusal);
  },

  async "a trap is a rejection"() {
    await assert.rejects(trap(), WebAssembly.RuntimeError);
  },

  async "frames of JavaScript cannot be suspended"() {
    assert.throws(() => guest.sum(1), WebAssembly.SuspendError);
    action = () => guest.sum(1);
    await assert.rejects(later(), WebAssembly.SuspendError);
  },

  async "one call can start another"() {
    let inner;
    action = () => (inner = sum(2));
    await later();
    assert.equal(await inner, 102);
  },

  async "a call has a stack with a limit"() {
    action = () => [action()];
    await assert.rejects(later(), /stack/);
    assert.equal(await sum(3), 103);
  },

  "a call may be left waiting for ever"() {
    const never = new WebAssembly.Suspending(() => new Promise(() => {}));
    const { sum } = instantiate("suspension", { wait: never, call() {} });
    for (let count = 0; count < 100; count += 1) {
      WebAssembly.promising(sum)(1).then(assert.fail);
    }
  },
});
