// What a throw and a trap become on the other side, and when they come back.
const assert = require("node:assert/strict");
const { instantiate, run, thrownBy } = require("./check.cjs");

const tag = new WebAssembly.Tag({ parameters: ["i64"] });
let action;
const guest = instantiate("exceptions", { call: () => action(), tag, JSTag: WebAssembly.JSTag });

function throwing(value) {
  action = () => {
    throw value;
  };
}

run({
  "any value keeps its identity"() {
    for (const value of [new RangeError("mine"), {}, "text", 1, -0, 1n, undefined, guest.trap]) {
      throwing(value);
      assert.equal(thrownBy(guest.pass), value);
      assert.equal(guest.value(), value);
      assert.equal(
        thrownBy(() => guest.raiseValue(value)),
        value,
      );
    }
  },

  "the guest's exception reaches the script"() {
    const exception = thrownBy(guest.raise);
    assert(exception instanceof WebAssembly.Exception);
    assert.equal(exception.getArg(tag, 0), 5n);
    assert.equal(exception.is(new WebAssembly.Tag({ parameters: ["i64"] })), false);
    throwing(exception);
    assert.equal(thrownBy(guest.pass), exception);
  },

  "the script's exception reaches the guest"() {
    const exception = Object.assign(new WebAssembly.Exception(tag, [9n]), { note: "kept" });
    throwing(exception);
    assert.equal(guest.payload(), 9n);
    assert.equal(thrownBy(guest.value), exception);
    action = guest.raise;
    assert.equal(guest.payload(), 5n);
  },

  "no handler of the guest sees a trap"() {
    action = guest.trap;
    assert.throws(guest.swallow, { name: "RuntimeError", message: /unreachable/ });
    throwing(new WebAssembly.RuntimeError("made by the script"));
    assert.equal(guest.swallow(), undefined);
  },

  "running out of stack can be caught"() {
    assert.throws(guest.recurse, RangeError);
    action = guest.pass;
    assert.throws(guest.pass, /stack/);
    action = () => {};
    assert.equal(guest.payload(), -1n);
  },
});
