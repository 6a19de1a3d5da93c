// The conversions and the shapes of objects that WebIDL prescribes for the WebAssembly namespace.
"use strict";

const mostUnsigned32 = 2 ** 32 - 1;
const mostUnsigned64 = 2n ** 64n - 1n;

function isObject(value) {
  return Object(value) === value;
}

/** @returns {Record<string, any>} */
function toDictionary(value, name) {
  if (typeof value !== "object" && typeof value !== "function" && value !== undefined) {
    throw new TypeError(`${name} must be an object`);
  }
  return value ?? {};
}

function toSequence(value, name) {
  const iterate = isObject(value) ? value[Symbol.iterator] : undefined;
  if (typeof iterate !== "function") {
    throw new TypeError(`${name} must be iterable`);
  }
  return [...{ [Symbol.iterator]: () => iterate.call(value) }];
}

/** @param {string[]} choices */
function toChoice(value, choices, name) {
  const text = `${value}`;
  if (!choices.includes(text)) {
    throw new TypeError(`${name} must be one of ${choices.join(", ")}`);
  }
  return text;
}

function toUnsigned32(value, name) {
  const number = Math.trunc(+value);
  if (!(number >= 0 && number <= mostUnsigned32)) {
    throw new TypeError(`${name} must be an unsigned 32-bit integer`);
  }
  return number;
}

/** A size or an index, which is a BigInt for a memory or a table with 64-bit addresses. */
function toAddress(value, isWide, name) {
  if (!isWide) {
    return toUnsigned32(value, name);
  }
  const integer = BigInt.asIntN(Number.MAX_SAFE_INTEGER, value);
  if (integer < 0n || integer > mostUnsigned64) {
    throw new TypeError(`${name} must be an unsigned 64-bit integer`);
  }
  return integer;
}

function requireArguments(args, count) {
  if (args.length < count) {
    throw new TypeError(`expected ${count} arguments, not ${args.length}`);
  }
}

/** For an object that was made natively, in a constructor that a subclass may have called. */
function adopt(object, newTarget) {
  const { prototype } = newTarget;
  return isObject(prototype) ? Object.setPrototypeOf(object, prototype) : object;
}

/** Gives a class the enumerable members and the tag of an interface. */
function asInterface(Class) {
  const builtIn = ["constructor", "length", "name", "prototype"];
  for (const owner of [Class, Class.prototype]) {
    for (const key of Object.getOwnPropertyNames(owner)) {
      if (owner === Class ? !builtIn.includes(key) : key !== "constructor") {
        Object.defineProperty(owner, key, { enumerable: true });
      }
    }
  }
  const value = `WebAssembly.${Class.name}`;
  Object.defineProperty(Class.prototype, Symbol.toStringTag, { value, configurable: true });
}

module.exports = {
  adopt,
  asInterface,
  isObject,
  requireArguments,
  toAddress,
  toChoice,
  toDictionary,
  toSequence,
  toUnsigned32,
};
