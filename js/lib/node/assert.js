// `assert`. Its messages show both values, without Node's diff.
"use strict";

const { isDeepEqual } = require("./equality.js");

class AssertionError extends Error {
  constructor({ message = undefined, actual = undefined, expected = undefined, operator = "" }) {
    const show = (value) => require("./inspect.js").inspect(value, { depth: null });
    super(message ?? `${operator} failed for ${show(actual)} and ${show(expected)}`);
    Object.assign(this, { code: "ERR_ASSERTION", actual, expected, operator });
  }
}
AssertionError.prototype.name = "AssertionError";

function check(holds, message, details) {
  if (!holds) {
    throw message instanceof Error ? message : new AssertionError({ message, ...details });
  }
}

function ok(actual, message) {
  check(actual, message, { actual, expected: true, operator: "ok" });
}

function matches(error, expected) {
  if (expected instanceof RegExp) {
    return expected.test(String(error));
  }
  if (typeof expected === "function") {
    const isClass = expected === Error || expected.prototype instanceof Error;
    return (
      (expected.prototype && error instanceof expected) || (!isClass && expected(error) === true)
    );
  }
  const keys = [
    ...(expected instanceof Error ? ["name", "message"] : []),
    ...Object.keys(expected),
  ];
  return keys.every((key) =>
    expected[key] instanceof RegExp && typeof error?.[key] === "string"
      ? expected[key].test(error[key])
      : isDeepEqual(error?.[key], expected[key], true),
  );
}

/** @param {{error: unknown} | undefined} failure */
function checkFailure(failure, operator, expected, message) {
  const isMessage = typeof expected === "string";
  check(failure, (isMessage ? expected : message) ?? "Missing expected exception.", { operator });
  const isRight = expected === undefined || isMessage || matches(failure.error, expected);
  check(isRight, message, { actual: failure.error, expected, operator });
}

function throws(action, expected, message) {
  let failure;
  try {
    action();
  } catch (error) {
    failure = { error };
  }
  checkFailure(failure, "throws", expected, message);
}

async function rejects(action, expected, message) {
  let failure;
  try {
    await (typeof action === "function" ? action() : action);
  } catch (error) {
    failure = { error };
  }
  checkFailure(failure, "rejects", expected, message);
}

const common = {
  AssertionError,
  ok,
  rejects,
  throws,
  doesNotReject: async (action) => void (await (typeof action === "function" ? action() : action)),
  doesNotThrow: (action) => void action(),
  fail: (message) => check(false, message ?? "Failed", { operator: "fail" }),
  ifError: (actual) =>
    check(actual === null || actual === undefined, actual instanceof Error ? actual : undefined, {
      actual,
      operator: "ifError",
    }),
};

/** @type {[string, string, (actual: any, expected: any) => boolean][]} Each with its opposite. */
const comparisons = [
  // eslint-disable-next-line eqeqeq -- It is what the loose form means.
  ["equal", "notEqual", (first, second) => first == second || Object.is(first, second)],
  ["strictEqual", "notStrictEqual", Object.is],
  ["deepEqual", "notDeepEqual", (first, second) => isDeepEqual(first, second, false)],
  ["deepStrictEqual", "notDeepStrictEqual", (first, second) => isDeepEqual(first, second, true)],
  ["match", "doesNotMatch", (text, pattern) => pattern.test(text)],
];
for (const [positive, negative, compare] of comparisons) {
  for (const operator of [positive, negative]) {
    common[operator] = (actual, expected, message) => {
      const holds = compare(actual, expected) === (operator === positive);
      check(holds, message, { actual, expected, operator });
    };
  }
}

const strict = Object.assign((value, message) => ok(value, message), common, {
  equal: common["strictEqual"],
  notEqual: common["notStrictEqual"],
  deepEqual: common["deepStrictEqual"],
  notDeepEqual: common["notDeepStrictEqual"],
});
Object.assign(strict, { strict });

module.exports = Object.assign((value, message) => ok(value, message), common, { strict });
