// Memory, Table, Global, Tag and Exception. Their objects are native, and a native function that is
// given the wrong kind throws the TypeError that the specification asks for.
"use strict";

const native = require("../native.js");
const idl = require("./webidl.js");

const referenceTypes = ["anyfunc", "externref", "anyref"];
const valueTypes = ["i32", "i64", "f32", "f64", "v128", ...referenceTypes];
const mostElements = 10_000_000;

function hasWideAddresses(descriptor) {
  const { address = "i32" } = descriptor;
  return idl.toChoice(address, ["i32", "i64"], "address") === "i64";
}

function limitsOf(descriptor, isWide) {
  const initial = idl.toAddress(descriptor.initial, isWide, "initial");
  const given = descriptor.maximum;
  const maximum = given === undefined ? undefined : idl.toAddress(given, isWide, "maximum");
  if (maximum < initial) {
    throw new RangeError("the maximum is less than the initial size");
  }
  return { initial, maximum };
}

function addressIn(entity, value, name) {
  const isWide = native.hasWideAddresses(entity);
  const isUsual = !isWide && typeof value === "number" && value >>> 0 === value;
  return isUsual ? value : idl.toAddress(value, isWide, name);
}

function optional(value) {
  return value === undefined ? [] : [value];
}

class Memory {
  constructor(descriptor) {
    const given = idl.toDictionary(descriptor, "the descriptor");
    const isWide = hasWideAddresses(given);
    const { initial, maximum } = limitsOf(given, isWide);
    const isShared = Boolean(given.shared);
    if (isShared && maximum === undefined) {
      throw new TypeError("a shared memory must have a maximum");
    }
    return idl.adopt(native.makeMemory(isWide, initial, maximum, isShared), new.target);
  }

  grow(delta) {
    return native.growMemory(this, addressIn(this, delta, "delta"));
  }

  get buffer() {
    return native.memoryBuffer(this);
  }
}

class Table {
  constructor(descriptor, value = undefined) {
    const given = idl.toDictionary(descriptor, "the descriptor");
    const element = idl.toChoice(given.element, referenceTypes, "element");
    const isWide = hasWideAddresses(given);
    const { initial, maximum } = limitsOf(given, isWide);
    if (initial > mostElements) {
      throw new RangeError(`a table has at most ${mostElements} elements`);
    }
    const table = native.makeTable(isWide, initial, maximum, element, optional(value));
    return idl.adopt(table, new.target);
  }

  grow(delta, ...value) {
    return native.growTable(this, addressIn(this, delta, "delta"), value);
  }

  get(index) {
    return native.getElement(this, addressIn(this, index, "index"));
  }

  set(index, ...value) {
    native.setElement(this, addressIn(this, index, "index"), value);
  }

  get length() {
    return native.tableLength(this);
  }
}

class Global {
  constructor(descriptor, value = undefined) {
    const given = idl.toDictionary(descriptor, "the descriptor");
    const isMutable = Boolean(given.mutable);
    const type = idl.toChoice(given.value, valueTypes, "value");
    const global = native.makeGlobal(type, isMutable, optional(value));
    // The loader of a dynamically linked program makes tens of thousands.
    return new.target === Global ? global : idl.adopt(global, new.target);
  }

  valueOf() {
    return native.getGlobal(this);
  }

  get value() {
    return native.getGlobal(this);
  }

  set value(value) {
    native.setGlobal(this, value);
  }
}

class Tag {
  constructor(type) {
    const given = idl.toSequence(idl.toDictionary(type, "the type").parameters, "parameters");
    const parameters = given.map((each) => idl.toChoice(each, valueTypes, "a parameter"));
    return idl.adopt(native.makeTag(parameters), new.target);
  }
}

class Exception {
  constructor(tag, payload, options = undefined) {
    const exception = native.makeException(tag, idl.toSequence(payload, "the payload"));
    if (idl.toDictionary(options, "the options").traceStack) {
      require("../core/traces.js").captureStackTrace(exception);
    }
    return idl.adopt(exception, new.target);
  }

  getArg(tag, index) {
    const position = idl.toUnsigned32(index, "index");
    if (!native.hasTag(this, tag)) {
      throw new TypeError("the exception has another tag");
    }
    return native.getPayload(this, position);
  }

  is(tag) {
    return native.hasTag(this, tag);
  }

  /** One that was made with `traceStack` has its own. */
  get stack() {
    return undefined;
  }
}

module.exports = { Exception, Global, Memory, Table, Tag };
