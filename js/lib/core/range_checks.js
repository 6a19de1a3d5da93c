// QuickJS 2025.09.13 compares a negative BigInt wrongly with a negative number that is no int32, so
// that -1n < -(2 ** 53) is true. By just that test, Emscripten's system calls and the drivers of
// databases ask whether an i64 fits a number. An operator cannot be replaced, so the usual forms of
// the test are, as idioms (idioms.js).
"use strict";

const int53Limit = 2 ** 53;

/** `bound`, of the type of `value` if that is a BigInt. */
function boundFor(value, bound) {
  return typeof value === "bigint" && Number.isInteger(bound) ? BigInt(bound) : bound;
}

const isBelow = (value, bound) => value < boundFor(value, bound);
const isAtLeast = (value, bound) => value >= boundFor(value, bound);

/**
 * `instanceof` binds as tightly as a comparison, so whatever stands before it can stay.
 * @param {string} comparison An operator and its right side.
 * @param {string} follower One character, which shows that the right side has ended.
 * @param {(value: any) => boolean} test
 */
function asInstanceTest(comparison, follower, test) {
  return {
    rules: { [`${comparison} ${follower}`]: `instanceof # ${follower}` },
    run: Object.freeze({ [Symbol.hasInstance]: test }),
  };
}

const isBelowInt53 = (value) => isBelow(value, -int53Limit);
const isBelowSafe = (value) => isBelow(value, Number.MIN_SAFE_INTEGER);
const isAtLeastSafe = (value) => isAtLeast(value, Number.MIN_SAFE_INTEGER);
const checkedConversion = "?($value < $least || $value > $most) ? NaN : Number($value) $";
const convertChecked = (value, least, most) =>
  isBelow(value, least) || value > most ? NaN : Number(value);

const rangeChecks = [
  {
    rules: {
      [`=> ${checkedConversion}`]: "=> #($value, $least, $most)",
      [`return ${checkedConversion}`]: "return #($value, $least, $most)",
    },
    run: convertChecked,
  },
  {
    // As the Closure Compiler turns it round.
    rules: { [`-${int53Limit} > $value || ${int53Limit} <`]: `#($value) || ${int53Limit} <` },
    run: isBelowInt53,
  },
  asInstanceTest(`< -${int53Limit}`, "|", isBelowInt53),
  asInstanceTest("< Number.MIN_SAFE_INTEGER", "|", isBelowSafe),
  asInstanceTest(">= Number.MIN_SAFE_INTEGER", "&", isAtLeastSafe),
  asInstanceTest(">= Number.MIN_SAFE_INTEGER", ")", isAtLeastSafe),
];

module.exports = { rangeChecks };
