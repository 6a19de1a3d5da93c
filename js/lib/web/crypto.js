// The global `crypto`: random values and digests.
"use strict";

const { bytesOf } = require("../core/bytes.js");
const { refusals } = require("../core/errors.js");
const native = require("../native.js");

const uuidSize = 16;

/** @param {string} algorithm As Node or the web spells it. */
function digest(algorithm, bytes) {
  return native.digest(algorithm.toLowerCase().replace("-", ""), bytes);
}

function getRandomValues(array) {
  native.fillRandom(bytesOf(array));
  return array;
}

/** Version 4 of RFC 9562 fixes one digit, and two bits of another. */
function randomUUID() {
  const digits = native.decode(getRandomValues(new Uint8Array(uuidSize)), "hex");
  const [, first, second, third, variant, fourth, fifth] = /(.{8})(.{4}).(.{3})(.)(.{3})(.*)/.exec(
    digits,
  );
  const variants = "89ab";
  const fixed = variants[Number.parseInt(variant, 16) % variants.length];
  return `${first}-${second}-4${third}-${fixed}${fourth}-${fifth}`;
}

const subtle = {
  ...refusals(
    "crypto.subtle",
    "decrypt deriveBits deriveKey encrypt generateKey importKey sign verify",
  ),
  digest: async (algorithm, data) => digest(algorithm.name ?? algorithm, bytesOf(data)),
};

module.exports = { crypto: { getRandomValues, randomUUID, subtle }, digest };
