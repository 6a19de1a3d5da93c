// `buffer`: the kept library, with native code for whatever it would do to text byte by byte.
"use strict";

const kept = require("kept/buffer/index.js");

const { bytesOf } = require("../core/bytes.js");
const { coded, refusals } = require("../core/errors.js");
const { defineLazily } = require("../core/lazy.js");
const native = require("../native.js");

const { Buffer } = kept;
const { from } = Buffer;
const { equals, fill } = Buffer.prototype;

/** The longest string that QuickJS has. */
const mostCharacters = 2 ** 30 - 1;

const encodings = new Map(
  Object.entries({
    utf8: "utf8 utf-8",
    utf16le: "utf16le utf-16le ucs2 ucs-2",
    latin1: "latin1 binary",
    ascii: "ascii",
    hex: "hex",
    base64: "base64",
    base64url: "base64url",
  }).flatMap(([encoding, names]) => names.split(" ").map((name) => [name, encoding])),
);

/** @returns {any} */
function encodingNamed(name) {
  const encoding = name ? encodings.get(`${name}`.toLowerCase()) : "utf8";
  if (!encoding) {
    throw coded(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${name}`);
  }
  return encoding;
}

function view(bytes, start, end) {
  const clamp = (position) => Math.min(Math.max(Math.trunc(position) || 0, 0), bytes.length);
  const first = clamp(start);
  return new Uint8Array(bytes.buffer, bytes.byteOffset + first, Math.max(clamp(end) - first, 0));
}

/** Not a copy. Where Node takes any Uint8Array, the library wants a Buffer. */
function asBuffer(source) {
  const bytes = bytesOf(source);
  return Buffer.isBuffer(bytes) ? bytes : from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function outOfRange(name) {
  return coded(RangeError, "ERR_OUT_OF_RANGE", `The value of "${name}" is out of range`);
}

Object.assign(Buffer, {
  of: (...bytes) => Buffer.from(bytes),

  copyBytesFrom: (array, offset = 0, length = Infinity) =>
    Buffer.from(bytesOf(array.subarray(offset, offset + length))),

  isEncoding: (name) => typeof name === "string" && encodings.has(name.toLowerCase()),

  from(value, encodingOrOffset, length) {
    if (typeof value === "string") {
      const encoding = encodingNamed(typeof encodingOrOffset === "string" && encodingOrOffset);
      return from(native.encode(value, encoding));
    }
    // The library would copy these one by one.
    const isList = Array.isArray(value) || value instanceof Uint8Array;
    return isList ? from(new Uint8Array(value).buffer) : from(value, encodingOrOffset, length);
  },

  byteLength(value, encoding) {
    if (typeof value !== "string") {
      return bytesOf(value, "string").length;
    }
    const name = Buffer.isEncoding(encoding) ? encodingNamed(encoding) : "utf8";
    return name === "utf8" ? native.utf8Length(value) : native.encode(value, name).byteLength;
  },
});

Object.assign(Buffer.prototype, {
  toString(encoding, start = 0, end = Infinity) {
    return native.decode(view(this, start, end), encodingNamed(encoding));
  },

  /** @this {Uint8Array} */
  write(text, ...rest) {
    const encoding = encodingNamed(rest.find((each) => typeof each === "string"));
    const [offset = 0, length = Infinity] = rest.filter((each) => typeof each !== "string");
    if (offset < 0 || offset > this.length) {
      throw outOfRange("offset");
    }
    const target = view(this, offset, offset + length);
    if (encoding === "utf8") {
      return native.encodeInto(text, target);
    }
    const room = encoding === "utf16le" ? target.length - (target.length % 2) : target.length;
    const bytes = view(new Uint8Array(native.encode(text, encoding)), 0, room);
    target.set(bytes);
    return bytes.length;
  },

  equals(other) {
    return equals.call(this, asBuffer(other));
  },

  /** @this {Uint8Array} */
  copy(target, targetStart = 0, sourceStart = 0, sourceEnd = Infinity) {
    if (targetStart < 0 || sourceEnd < 0) {
      throw outOfRange(targetStart < 0 ? "targetStart" : "sourceEnd");
    }
    if (sourceStart < 0 || sourceStart > this.length) {
      throw outOfRange("sourceStart");
    }
    const room = view(bytesOf(target, "target"), targetStart, Infinity);
    const bytes = view(this, sourceStart, sourceEnd).subarray(0, room.length);
    room.set(bytes);
    return bytes.length;
  },

  // The library's takes its bounds as 32 bits, which makes Infinity 0.
  slice: Uint8Array.prototype.subarray,

  fill(value, ...rest) {
    return (typeof value === "number" ? Uint8Array.prototype.fill : fill).call(
      this,
      value,
      ...rest,
    );
  },
});

for (const { name, usualStart, step } of [
  { name: "indexOf", usualStart: 0, step: 1 },
  { name: "lastIndexOf", usualStart: Infinity, step: -1 },
]) {
  const search = Buffer.prototype[name];
  Buffer.prototype[name] = function (value, start, encoding) {
    if (typeof start === "string") {
      [start, encoding] = [undefined, start];
    }
    const position = Number.isNaN(Number(start)) ? usualStart : Math.trunc(start) || 0;
    if (typeof value === "number") {
      return search.call(this, value, position);
    }
    const wanted = typeof value === "string" ? Buffer.from(value, encoding) : asBuffer(value);
    // What is empty is found wherever the search starts.
    if (wanted.length === 0) {
      return this.subarray(0, position).length;
    }
    // The library's own search by 16-bit units goes wrong backwards.
    const isByUnits = encodings.get(`${encoding}`.toLowerCase()) === "utf16le";
    let found = search.call(this, wanted, position);
    while (isByUnits && found % 2 === 1) {
      found = search.call(this, wanted, found + step);
    }
    return found;
  };
}

// The library rounds a float that lies halfway upwards, and a negative fraction in these downwards.
for (const [name, round] of Object.entries({
  writeFloatBE: Math.fround,
  writeFloatLE: Math.fround,
  writeInt8: Math.trunc,
  writeInt32BE: Math.trunc,
})) {
  const write = Buffer.prototype[name];
  Buffer.prototype[name] = function (value, offset) {
    return write.call(this, round(value), offset);
  };
}

// Node does not document these, but serializers call them for speed.
for (const encoding of ["ascii", "base64", "base64url", "hex", "latin1", "ucs2", "utf8"]) {
  const { toString, write } = Buffer.prototype;
  Buffer.prototype[`${encoding}Slice`] = function (start, end) {
    return toString.call(this, encoding, start, end);
  };
  Buffer.prototype[`${encoding}Write`] = function (text, offset, length) {
    return write.call(this, text, offset, length, encoding);
  };
}

for (const name of ["readBigUInt64BE", "readBigUInt64LE", "writeBigUInt64BE", "writeBigUInt64LE"]) {
  Buffer.prototype[name.replace("UInt", "Uint")] = Buffer.prototype[name];
}

function invalidCharacter() {
  const { DOMException } = require("../web/events.js");
  return new DOMException("Invalid character", "InvalidCharacterError");
}

function atob(data) {
  const bytes = require("../core/base64.js").readBase64(`${data}`);
  if (!bytes) {
    throw invalidCharacter();
  }
  return native.decode(bytes, "latin1");
}

function btoa(data) {
  if (/[\u0100-\uffff]/.test(data)) {
    throw invalidCharacter();
  }
  return native.decode(new Uint8Array(native.encode(`${data}`, "latin1")), "base64");
}

module.exports = {
  INSPECT_MAX_BYTES: kept.INSPECT_MAX_BYTES,
  SlowBuffer: kept.SlowBuffer,
  kMaxLength: kept.kMaxLength,
  ...refusals("buffer", "resolveObjectURL transcode"),
  Buffer,
  atob,
  btoa,
  constants: { MAX_LENGTH: kept.kMaxLength, MAX_STRING_LENGTH: mostCharacters },
  isAscii: (source) => !/[\x80-\xff]/.test(native.decode(bytesOf(source), "latin1")),
  isUtf8: (source) => native.isUtf8(bytesOf(source)),
};
defineLazily(module.exports, {
  Blob: () => require("../web/blob.js").Blob,
  File: () => require("../web/blob.js").File,
});
