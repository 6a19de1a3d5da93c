// A guarded call does the same whether or not it stays in Wasm.
const assert = require("node:assert/strict");
const { bytesOf, instantiate, run, thrownBy } = require("./check.cjs");

const entry = { double: 0, failing: 1, constant: 2, raising: 3, jumping: 4 };
const rounds = 2000;
class Unwinding {}

let guest;
let thrown;
let lookups = 0;
let calls = 0;

function entryAt(index) {
  lookups += 1;
  return guest.table.get(index);
}

const wrappers = {
  release: function (index, a1) {
    var sp = guest.stackSave(); // eslint-disable-line no-var
    try {
      return entryAt(index)(a1);
    } catch (e) {
      guest.stackRestore(sp);
      if (e !== e + 0) throw e; // eslint-disable-line curly
      guest.setThrew(1, 0);
    }
  },
  debug: (index, ...rest) => {
    const sp = guest.stackSave();
    try {
      return entryAt(index)(...rest);
    } catch (e) {
      if ((guest.stackRestore(sp), !(e instanceof Unwinding))) throw e; // eslint-disable-line curly
      guest.setThrew(1, 0);
    }
  },
  counting(index, a1) {
    calls += 1;
    return wrappers.release(index, a1);
  },
};

function throwInfinity() {
  throw Infinity;
}

function throwUnwinding() {
  throw new Unwinding();
}

function fail() {
  throw thrown;
}

const usualImports = { invoke_ii: wrappers.release, fail, jump: throwInfinity, forward: Number };

function check(invoke_ii, jump) {
  const state = () => [guest.sp.value, guest.threw.value];
  guest = instantiate("invokes", { ...usualImports, invoke_ii, jump });
  lookups = 0;
  for (let round = 0; round < rounds; round += 1) {
    assert.equal(guest.guarded(entry.double, round), 2 * round);
    thrown = thrownBy(jump);
    assert.equal(guest.guarded(round % 2 === 0 ? entry.failing : entry.jumping, 1), 0);
    assert.deepEqual(state(), [1000, 1]);
  }
  const staysInWasm = lookups < rounds;
  const isInline = guest.saves.value < rounds;
  assert.equal(isInline, staysInWasm);

  for (thrown of [new Error("not the guest's"), "text", NaN]) {
    assert.equal(
      thrownBy(() => guest.guarded(entry.failing, 1)),
      thrown,
    );
    assert.deepEqual(state(), [1000, 0]);
  }
  assert.equal(guest.guarded(entry.constant, 1), 77);
  assert.deepEqual(thrownBy(guest.table.get(entry.jumping)), thrownBy(jump));
  guest.sp.value = 1000;
  return staysInWasm;
}

const hasShortcuts = "backstop" in process.versions;

run({
  "a release build's wrapper"() {
    assert.equal(check(wrappers.release, throwInfinity), hasShortcuts);
  },

  "a debug build's wrapper"() {
    assert.equal(check(wrappers.debug, throwUnwinding), hasShortcuts);
    assert(thrownBy(() => guest.guarded(entry.raising, 1)).is(guest.own));
    assert.equal(guest.sp.value, 1000);
  },

  "a wrapper with another stack pointer than it seems to have"() {
    const exports = instantiate("invokes", usualImports);
    guest = { ...exports, stackSave: exports.otherSave, stackRestore: exports.otherRestore };
    for (let round = 0; round < 3; round += 1) {
      assert.equal(guest.guarded(entry.jumping, 1), 0);
      assert.deepEqual([guest.sp.value, guest.otherSp.value, guest.threw.value], [0, 2000, 1]);
    }
  },

  "the first function that was called leaves the table"() {
    guest = instantiate("invokes", usualImports);
    assert.equal(guest.guarded(entry.double, 1), 2);
    guest.table.set(entry.double, null);
    thrown = 8;
    assert.equal(guest.guarded(entry.failing, 1), 0);
    assert.deepEqual([guest.sp.value, guest.threw.value], [1000, 1]);
  },

  "a wrapper that once fails by itself stops later exceptions"() {
    const exports = instantiate("invokes", usualImports);
    guest = exports;
    assert.equal(guest.guarded(entry.double, 1), 2);
    thrown = 8;
    guest = { ...exports, table: undefined };
    assert.throws(() => guest.guarded(entry.failing, 1));
    guest = exports;
    assert.equal(guest.guarded(entry.failing, 1), 0);
  },

  "an instance has only its own exports"() {
    const module = new WebAssembly.Module(bytesOf("invokes"));
    const names = WebAssembly.Module.exports(module).map(({ name }) => name);
    const { exports } = new WebAssembly.Instance(module, { host: usualImports });
    assert.deepEqual(Object.keys(exports), names);
  },

  "two instances of one module, with different wrappers"() {
    const module = new WebAssembly.Module(bytesOf("invokes"));
    const { release } = wrappers;
    for (const [invoke_ii, expected] of [
      [release, 0],
      [() => 5, 5],
      [release, 0],
    ]) {
      const host = { ...usualImports, invoke_ii };
      guest = new WebAssembly.Instance(module, { host }).exports;
      assert.deepEqual(
        [1, 2].map(() => guest.guarded(entry.jumping, 1)),
        [expected, expected],
      );
    }
  },

  "an import that passes its call on"() {
    let target;
    let count = 0;
    const forward = (value) => target(value);
    const targets = [
      [() => guest.table.get(entry.double), 6],
      [() => guest.table.get(entry.constant), 77],
      [() => (value) => guest.table.get(entry.double)(value + (count += 1)), 12],
    ];
    for (const [makeTarget, expected] of targets) {
      guest = instantiate("invokes", {
        invoke_ii: wrappers.release,
        fail() {},
        jump() {},
        forward,
      });
      target = makeTarget();
      assert.equal([1, 2, 3].map((value) => guest.forwarded(value)).at(-1), expected);
    }
  },

  "a wrapper that does more is always called"() {
    assert.equal(check(wrappers.counting, throwInfinity), false);
    assert.equal(calls, 2 * rounds + 4);
  },
});
