// `crypto`: random bytes and digests.
"use strict";

const { bytesOf, joinBytes } = require("../core/bytes.js");
const { refusals } = require("../core/errors.js");
const native = require("../native.js");
const { crypto: webcrypto, digest } = require("../web/crypto.js");
const { Buffer } = require("./buffer.js");
const { setImmediate } = require("./timers.js");

function randomFillSync(target, offset = 0, size = Infinity) {
  const unit = target.BYTES_PER_ELEMENT ?? 1;
  native.fillRandom(bytesOf(target).subarray(offset * unit, (offset + size) * unit));
  return target;
}

function randomFill(target, ...rest) {
  const callback = rest.pop();
  setImmediate(callback, null, randomFillSync(target, ...rest));
}

function randomBytes(size, callback) {
  return callback ? randomFill(Buffer.alloc(size), callback) : randomFillSync(Buffer.alloc(size));
}

class Hash {
  #algorithm;
  #pieces = [];

  constructor(algorithm) {
    this.#algorithm = algorithm;
    // Now is when an unknown one must fail.
    digest(algorithm, new Uint8Array());
  }

  update(data, encoding) {
    this.#pieces.push(
      typeof data === "string" ? Buffer.from(data, encoding) : Buffer.from(bytesOf(data)),
    );
    return this;
  }

  digest(encoding) {
    const result = Buffer.from(digest(this.#algorithm, joinBytes(this.#pieces)));
    return encoding && encoding !== "buffer" ? result.toString(encoding) : result;
  }
}

module.exports = {
  ...refusals(
    "crypto",
    `createCipheriv createDecipheriv createHmac createSign createVerify generateKeyPair pbkdf2
     pbkdf2Sync randomInt scrypt scryptSync sign timingSafeEqual verify`,
  ),
  createHash: (algorithm) => new Hash(algorithm),
  getHashes: () => ["md5", "sha1", "sha256", "sha384", "sha512"],
  getRandomValues: webcrypto.getRandomValues,
  hash: (algorithm, data, encoding = "hex") => new Hash(algorithm).update(data).digest(encoding),
  randomBytes,
  randomFill,
  randomFillSync,
  randomUUID: webcrypto.randomUUID,
  subtle: webcrypto.subtle,
  webcrypto,
};
