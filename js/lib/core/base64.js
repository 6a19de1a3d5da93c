// Base64 and hexadecimal digits that must be well formed, for `atob` and the methods of Uint8Array.
// A Buffer takes any text instead.
"use strict";

const native = require("../native.js");
const { refusal } = require("./errors.js");

const digitsInChunk = 4;
const alphabets = {
  base64: /^[A-Za-z0-9+/]*$/,
  base64url: /^[\w-]*$/,
};

/** @returns {"base64" | "base64url"} */
function alphabetIn(options) {
  const alphabet = options?.alphabet ?? "base64";
  if (!Object.hasOwn(alphabets, alphabet)) {
    throw new TypeError(`invalid alphabet: ${alphabet}`);
  }
  return alphabet;
}

function isBase64(text, alphabet) {
  const dense = text.replace(/[\t\n\f\r ]/g, "");
  const digits = dense.length % digitsInChunk === 0 ? dense.replace(/==?$/, "") : dense;
  return digits.length % digitsInChunk !== 1 && alphabets[alphabet].test(digits);
}

/** @returns {Uint8Array | undefined} Nothing if `text` is not well formed. */
function readBase64(text, options = undefined) {
  const alphabet = alphabetIn(options);
  const bytes = new Uint8Array(native.encode(text, alphabet));
  // A whole module may come this way, and encoding it again is much faster than any pattern.
  return native.decode(bytes, alphabet) === text || isBase64(text, alphabet) ? bytes : undefined;
}

function requireWellFormed(bytes, name) {
  if (!bytes) {
    throw new SyntaxError(`the text is not valid ${name}`);
  }
  return bytes;
}

function fromBase64(text, options) {
  if ((options?.lastChunkHandling ?? "loose") !== "loose") {
    refusal(`The lastChunkHandling '${options.lastChunkHandling}'`)();
  }
  return requireWellFormed(readBase64(text, options), "base64");
}

function fromHex(text) {
  const bytes = new Uint8Array(native.encode(text, "hex"));
  return requireWellFormed(bytes.length * 2 === text.length && bytes, "hexadecimal");
}

function toBase64(bytes, options) {
  const text = native.decode(bytes, alphabetIn(options));
  const paddedLength = Math.ceil(text.length / digitsInChunk) * digitsInChunk;
  return options?.omitPadding ? text.replace(/=+$/, "") : text.padEnd(paddedLength, "=");
}

module.exports = { fromBase64, fromHex, readBase64, toBase64 };
