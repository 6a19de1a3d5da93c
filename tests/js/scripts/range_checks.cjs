// The ways in which scripts ask whether an i64 fits a number.
const assert = require("node:assert/strict");
const { run } = require("./check.cjs");

const [least, most] = [-9007199254740992, 9007199254740992];

function inFunction(value) {
  return value < least || value > most ? NaN : Number(value);
}

// prettier-ignore
const conversions = [
  inFunction,
  (value) => (value < least || value > most) ? NaN : Number(value),
  ((a,b)=>e=>e<a||e>b?NaN:Number(e))(least, most),
  e=>{return e<least||e>most?NaN:Number(e)},
  e=>e<-9007199254740992||e>9007199254740992?NaN:Number(e),
  e=>{return-9007199254740992>e||9007199254740992<e?NaN:Number(e)},
];

const testsOfSafety = [
  (value) => !([value][0] < Number.MIN_SAFE_INTEGER || value > Number.MAX_SAFE_INTEGER),
  (value) => value >= Number.MIN_SAFE_INTEGER && value <= Number.MAX_SAFE_INTEGER,
  (value) => Boolean(value <= Number.MAX_SAFE_INTEGER && value >= Number.MIN_SAFE_INTEGER),
];

const safe = [-1n, -22n, -(2n ** 40n), 1n - 2n ** 53n, 0n, 22n, -0.5, -3e9, "-5"];
const unsafe = [-1n - 2n ** 53n, -(2n ** 63n), 2n ** 63n, -1e20];

run({
  conversions() {
    for (const convert of conversions) {
      assert.deepEqual(safe.map(convert), safe.map(Number), `${convert}`);
      assert(unsafe.map(convert).every(Number.isNaN), `${convert}`);
    }
  },

  "a conversion that goes on"() {
    // prettier-ignore
    const truncate = v=>v<least||v>most?NaN:Number(v)|0;
    assert.deepEqual([1.5, 1e20].map(truncate), [1, NaN]);
  },

  safety() {
    for (const isSafe of testsOfSafety) {
      assert(safe.every(isSafe) && !unsafe.some(isSafe), `${isSafe}`);
    }
  },
});
