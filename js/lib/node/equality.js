// Deep equality, as `assert` and `util.isDeepStrictEqual` have it.
"use strict";

const { bytesOf, isAnyArrayBuffer } = require("../core/bytes.js");
const { Date } = require("../core/real_date.js");
const { isBoxedPrimitive } = require("./types.js");

function isObject(value) {
  return typeof value === "object" && value !== null;
}

/** What an object holds besides its enumerable properties. */
function contentsOf(object) {
  if (object instanceof Date || isBoxedPrimitive(object)) {
    return [object.valueOf()];
  }
  if (object instanceof RegExp || object instanceof Error) {
    return [object.toString()];
  }
  if (isAnyArrayBuffer(object) || object instanceof DataView) {
    return [...bytesOf(object)];
  }
  return Array.isArray(object) ? [object.length] : [];
}

function haveSameMembers(first, second, areEqual) {
  const unmatched = [...second];
  for (const member of first) {
    const position = unmatched.findIndex((other) => areEqual(member, other));
    if (position < 0) {
      return false;
    }
    unmatched.splice(position, 1);
  }
  return unmatched.length === 0;
}

/** @param {Map<object, object>} [open] The pairs that are being compared already. */
function isDeepEqual(first, second, isStrict, open = new Map()) {
  if (!isObject(first) || !isObject(second)) {
    // eslint-disable-next-line eqeqeq -- It is what the loose form means.
    return Object.is(first, second) || (!isStrict && first == second);
  }
  if (first === second || open.get(first) === second) {
    return true;
  }
  const kindOf = isStrict ? Object.getPrototypeOf : (each) => Object.prototype.toString.call(each);
  const areEqual = (one, other) => isDeepEqual(one, other, isStrict, open);
  const keys = Object.keys(first);
  const [contents, otherContents] = [contentsOf(first), contentsOf(second)];
  const isCollection = first instanceof Map || first instanceof Set;
  open.set(first, second);
  const isEqual =
    kindOf(first) === kindOf(second) &&
    keys.length === Object.keys(second).length &&
    contents.length === otherContents.length &&
    contents.every((each, index) => areEqual(each, otherContents[index])) &&
    keys.every((key) => Object.hasOwn(second, key) && areEqual(first[key], second[key])) &&
    (!isCollection || haveSameMembers(first, second, areEqual));
  open.delete(first);
  return isEqual;
}

module.exports = { isDeepEqual };
