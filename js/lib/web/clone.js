// The structured clone, which copies a value to another thread.
//
// A value is written as JSON, in which an array is a kind and its parts. What JSON cannot hold goes
// beside it as an *attachment*: a buffer, a module, a shared memory or a port.
"use strict";

const { isAnyArrayBuffer } = require("../core/bytes.js");
const { Error, errorClasses } = require("../core/error_classes.js");
const { Date } = require("../core/real_date.js");
const native = require("../native.js");
const { DOMException } = require("./events.js");

/** How a MessagePort gives up its native end. */
const takeHandle = Symbol("takeHandle");

/** How a Blob gives its bytes and type, and a File also its name and time. */
const cloneParts = Symbol("cloneParts");

const boxClasses = [BigInt, Boolean, Number, String];
const typedArrayTag = Object.getOwnPropertyDescriptor(
  Object.getPrototypeOf(Int8Array.prototype),
  Symbol.toStringTag,
).get;

function cannotClone(what) {
  return new DOMException(`${what} could not be cloned.`, "DataCloneError");
}

function makeBlob([bytes, type, name, lastModified]) {
  const { Blob, File } = require("./blob.js");
  return name === undefined
    ? new Blob([bytes], { type })
    : new File([bytes], name, { type, lastModified });
}

function makeError(name, message, stack) {
  // The standard clones an AggregateError as a plain one.
  const Class = (name !== "AggregateError" && errorClasses.get(name)) || Error;
  return Object.defineProperties(new Class(message), {
    name: { value: name, writable: true, configurable: true },
    stack: { value: stack, writable: true, configurable: true },
  });
}

class Writer {
  attachments = [];
  #numbers = new Map();
  #transfers;

  constructor(transfers) {
    this.#transfers = transfers;
  }

  write(value) {
    switch (typeof value) {
      case "undefined":
        return ["undefined"];
      case "bigint":
        return ["bigint", `${value}`];
      case "number":
        if (Object.is(value, -0)) {
          return ["number", "-0"];
        }
        return Number.isFinite(value) ? value : ["number", `${value}`];
      case "symbol":
      case "function":
        throw cannotClone(`A ${typeof value}`);
      default:
        return typeof value === "object" && value !== null ? this.#writeOnce(value) : value;
    }
  }

  #writeOnce(object) {
    if (this.#numbers.has(object)) {
      return ["again", this.#numbers.get(object)];
    }
    this.#numbers.set(object, this.#numbers.size);
    return this.#writeObject(object);
  }

  #attach(kind, object) {
    return [kind, this.attachments.push(object) - 1];
  }

  #writeFields(object, keys = Object.keys(object)) {
    return keys.map((key) => [key, this.write(object[key])]);
  }

  #writeObject(object) {
    if (Array.isArray(object)) {
      return ["array", this.#writeFields(object), object.length];
    }
    if (Object.getPrototypeOf(object) === Object.prototype) {
      return ["object", this.#writeFields(object)];
    }
    if (isAnyArrayBuffer(object) || native.isModule(object) || native.kindOf(object) === "memory") {
      return this.#attach("attachment", object);
    }
    if (ArrayBuffer.isView(object)) {
      const length = "length" in object ? object.length : object.byteLength;
      const name = typedArrayTag.call(object) ?? "DataView";
      return ["view", name, this.write(object.buffer), object.byteOffset, length];
    }
    if (object[takeHandle]) {
      if (!this.#transfers.includes(object)) {
        throw cannotClone("A MessagePort that is not in the transfer list");
      }
      return this.#attach("port", object);
    }
    return this.#writeBuiltIn(object);
  }

  #writeBuiltIn(object) {
    if (object instanceof Map) {
      return ["map", [...object].map((pair) => pair.map((each) => this.write(each)))];
    }
    if (object instanceof Set) {
      return ["set", [...object].map((each) => this.write(each))];
    }
    if (object instanceof Date) {
      return ["date", this.write(object.getTime())];
    }
    if (object[cloneParts]) {
      return ["blob", object[cloneParts]().map((part) => this.write(part))];
    }
    if (boxClasses.some((Class) => object instanceof Class)) {
      return ["box", this.write(object.valueOf())];
    }
    if (object instanceof RegExp) {
      return ["regexp", object.source, object.flags];
    }
    if (object instanceof Error) {
      return this.#writeError(object);
    }
    if (object instanceof Promise || object instanceof WeakMap || native.kindOf(object)) {
      throw cannotClone(Object.prototype.toString.call(object));
    }
    return ["object", this.#writeFields(object)];
  }

  #writeError(error) {
    require("../core/traces.js").adopt(error);
    const isPlain = (key) => Object(error[key]) !== error[key];
    const keys = Object.keys(error).filter((key) => key !== "cause" && isPlain(key));
    if (Object.hasOwn(error, "cause")) {
      keys.push("cause");
    }
    return ["error", this.#writeFields(error, keys), error.name, error.message, error.stack];
  }
}

class Reader {
  #objects = [];
  #attachments;

  constructor(attachments) {
    this.#attachments = attachments;
  }

  read(written) {
    if (!Array.isArray(written)) {
      return written;
    }
    const [kind, first] = written;
    switch (kind) {
      case "undefined":
        return undefined;
      case "bigint":
        return BigInt(first);
      case "number":
        return Number(first);
      case "again":
        return this.#objects[first];
    }
    // Objects are numbered before their parts, which may refer to them.
    const number = this.#objects.push(undefined) - 1;
    const object = this.#make(written);
    this.#objects[number] = object;
    this.#fill(object, kind, first);
    return object;
  }

  /** @param {any[]} written */
  #make([kind, first, second, third, fourth]) {
    switch (kind) {
      case "array":
        return new Array(second);
      case "attachment":
        return this.#attachments[first];
      case "port":
        return new (require("./messaging.js").MessagePort)(this.#attachments[first]);
      case "view":
        return new globalThis[first](this.read(second), third, fourth);
      case "map":
        return new Map();
      case "set":
        return new Set();
      case "date":
        return new Date(this.read(first));
      case "blob":
        return makeBlob(first.map((part) => this.read(part)));
      case "box":
        return Object(this.read(first));
      case "regexp":
        return new RegExp(first, second);
      case "error":
        return makeError(second, third, fourth);
      default:
        return {};
    }
  }

  #fill(object, kind, parts) {
    if (kind === "map") {
      parts.forEach(([key, value]) => object.set(this.read(key), this.read(value)));
    } else if (kind === "set") {
      parts.forEach((member) => object.add(this.read(member)));
    } else if (["array", "object", "error"].includes(kind)) {
      for (const [key, written] of parts) {
        const value = this.read(written);
        Object.defineProperty(object, key, {
          value,
          writable: true,
          enumerable: kind !== "error" || key !== "cause",
          configurable: true,
        });
      }
    }
  }
}

/**
 * @param {object} handle A native port.
 * @param {unknown} value
 * @param {any} [given] What is to move rather than be copied: a list, or options with one.
 */
function send(handle, value, given) {
  const transfers = [...(given?.transfer ?? (given?.[Symbol.iterator] ? given : []))];
  const writer = new Writer(transfers);
  const text = JSON.stringify(writer.write(value));
  const attachments = writer.attachments.map((each) => each[takeHandle]?.() ?? each);
  native.post(handle, text, attachments);
  transfers.filter((each) => each instanceof ArrayBuffer).forEach((buffer) => buffer.transfer(0));
}

function deserialize(text, attachments) {
  return new Reader(attachments).read(JSON.parse(text));
}

function structuredClone(value, options) {
  const [from, to] = native.makeChannel();
  send(from, value, options);
  return deserialize(...native.receive(to));
}

module.exports = { cloneParts, deserialize, send, structuredClone, takeHandle };
