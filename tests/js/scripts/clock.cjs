// An import that only reads the clock is not called, unless the script has replaced that.
const assert = require("node:assert/strict");
const { instantiate, run } = require("./check.cjs");

const RealDate = Date;
const realNow = Date.now;
const fakeTime = 5;

const replacements = [
  () => (Date.now = () => fakeTime),
  () => (globalThis.Date = { now: () => fakeTime }),
  () => (globalThis.Date = new Proxy(RealDate, { get: () => () => fakeTime })),
  () => Object.defineProperty(Date, "now", { get: () => () => fakeTime }),
];

function restore() {
  globalThis.Date = RealDate;
  Object.defineProperty(Date, "now", { value: realNow, writable: true });
}

function assertReal(read) {
  const [before, time, after] = [Date.now(), read(), Date.now()];
  assert(Number.isInteger(time) && before <= time && time <= after, `${time}`);
}

run({
  "between two calls"() {
    const { now } = instantiate("clock", { now: () => Date.now(), between() {} });
    for (const replace of replacements) {
      assertReal(now);
      replace();
      const times = [now(), now()];
      restore();
      assert.deepEqual(times, [fakeTime, fakeTime]);
    }
  },

  "a Date that is not the global"() {
    const Date = { now: () => fakeTime };
    const { twice } = instantiate("clock", { now: () => Date.now(), between() {} });
    assert.deepEqual(twice(), [fakeTime, fakeTime]);
  },

  "the library keeps the real Date"() {
    const [early, late] = [new Date(1), new Date(2)];
    for (const Fake of [{}, class extends RealDate {}]) {
      globalThis.Date = Fake;
      assert.deepEqual([early], [structuredClone(early)]);
      assert.notDeepEqual([early], [late]);
      assert.equal(require("node:fs").statSync(__filename).mtime.constructor, RealDate);
      assert.equal(late.toLocaleDateString("en-US", { timeZone: "UTC" }), "1/1/1970");
      restore();
    }
  },

  "within one call"() {
    for (const between of replacements) {
      const [first, second] = instantiate("clock", { now: () => Date.now(), between }).twice();
      restore();
      assert(first > fakeTime);
      assert.equal(second, fakeTime);
    }
  },
});
