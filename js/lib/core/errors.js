// Errors with Node's codes, and the refusal of what script mode does not have.
"use strict";

/**
 * @param {new (message: string) => Error} Class
 * @param {string} code
 * @param {string} message
 */
function coded(Class, code, message) {
  return Object.assign(new Class(message), { code });
}

/**
 * @param {string} name
 * @param {string} expected
 * @param {unknown} actual
 */
function wrongType(name, expected, actual) {
  const received = actual === null ? "null" : typeof actual;
  const message = `The "${name}" argument must be ${expected}. Received ${received}`;
  return coded(TypeError, "ERR_INVALID_ARG_TYPE", message);
}

function requireFunction(value, name = "callback") {
  if (typeof value !== "function") {
    throw wrongType(name, "a function", value);
  }
}

/**
 * A function that can be imported and extended, and says what is missing when it is called.
 * @param {string} name
 * @param {string} [reason]
 */
function refusal(name, reason) {
  return function refuse() {
    const message = `${name} is not available in script mode${reason ? `: ${reason}` : ""}`;
    throw coded(Error, "ERR_NOT_AVAILABLE", message);
  };
}

/**
 * Refusals for the functions that Node's `owner` has and ours lacks.
 * @param {string} owner
 * @param {string} names With white space between them.
 */
function refusals(owner, names) {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, refusal(`${owner}.${name}`)]));
}

module.exports = { coded, refusal, refusals, requireFunction, wrongType };
