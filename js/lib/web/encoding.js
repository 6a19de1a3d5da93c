// TextEncoder, and TextDecoder for UTF-8, UTF-16LE and Latin-1.
"use strict";

const { bytesOf, joinBytes } = require("../core/bytes.js");
const { coded } = require("../core/errors.js");
const native = require("../native.js");

const noBytes = new Uint8Array();

class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(text = "") {
    return new Uint8Array(native.encode(`${text}`, "utf8"));
  }

  encodeInto(text, target) {
    const written = native.encodeInto(text, bytesOf(target));
    const isWhole = written === native.utf8Length(text);
    const read = isWhole ? text.length : native.decode(target.subarray(0, written), "utf8").length;
    return { read, written };
  }
}

/** How many bytes at the end begin a character that they do not finish. */
function unfinishedUtf8(bytes) {
  const longest = 4;
  for (let back = 1; back < longest && back <= bytes.length; back += 1) {
    // The first byte of a character has as many ones in front as that has bytes.
    const ones = Math.clz32(~(bytes[bytes.length - back] << 24));
    if (ones !== 1) {
      return ones > back ? back : 0;
    }
  }
  return 0;
}

function unfinishedUtf16(bytes) {
  const odd = bytes.length % 2;
  const [kindBits, highSurrogate] = [0xfc, 0xd8];
  const endsInHalfPair = (bytes[bytes.length - odd - 1] & kindBits) === highSurrogate;
  return odd + (endsInHalfPair ? 2 : 0);
}

/** What the Encoding Standard has where Latin-1 has its second set of controls. */
const windows1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
const firstControl = 0x80;

const encodings = [
  {
    name: "utf-8",
    labels: ["utf-8", "utf8", "unicode-1-1-utf-8"],
    unfinished: unfinishedUtf8,
    isValid: native.isUtf8,
    decode: (bytes) => native.decode(bytes, "utf8"),
  },
  {
    name: "utf-16le",
    labels: ["utf-16le", "utf-16", "ucs-2"],
    unfinished: unfinishedUtf16,
    isValid: (bytes) => bytes.length % 2 === 0 && native.decode(bytes, "utf16le").isWellFormed(),
    decode: (bytes) =>
      native.decode(bytes, "utf16le").toWellFormed() +
      // An odd byte after half a pair belongs to the same error.
      (unfinishedUtf16(bytes) === 1 ? "\ufffd" : ""),
  },
  {
    name: "windows-1252",
    labels: ["windows-1252", "latin1", "iso-8859-1", "ascii", "us-ascii"],
    unfinished: () => 0,
    isValid: () => true,
    decode: (bytes) =>
      native
        .decode(bytes, "latin1")
        .replace(/[\x80-\x9f]/g, (control) => windows1252[control.charCodeAt(0) - firstControl]),
  },
];

class TextDecoder {
  #encoding;
  #held = noBytes;
  #isAtStart = true;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    const wanted = `${label}`.trim().toLowerCase();
    this.#encoding = encodings.find(({ labels }) => labels.includes(wanted));
    if (!this.#encoding) {
      const message = `The "${label}" encoding is not available in script mode`;
      throw coded(RangeError, "ERR_ENCODING_NOT_SUPPORTED", message);
    }
    this.encoding = this.#encoding.name;
    this.fatal = Boolean(fatal);
    this.ignoreBOM = Boolean(ignoreBOM);
  }

  decode(input = noBytes, options = undefined) {
    let bytes = bytesOf(input, "input");
    if (this.#held.length > 0) {
      bytes = joinBytes([this.#held, bytes]);
      this.#held = noBytes;
    }
    if (options?.stream) {
      const end = bytes.length - this.#encoding.unfinished(bytes);
      this.#held = new Uint8Array(bytes.subarray(end));
      bytes = bytes.subarray(0, end);
    }
    if (this.fatal && !this.#encoding.isValid(bytes)) {
      const message = `The encoded data was not valid for encoding ${this.encoding}`;
      throw coded(TypeError, "ERR_ENCODING_INVALID_ENCODED_DATA", message);
    }
    const text = this.#encoding.decode(bytes);
    const hasMark = this.#isAtStart && text[0] === "\ufeff" && !this.ignoreBOM;
    this.#isAtStart = !options?.stream || (this.#isAtStart && text === "");
    return hasMark ? text.slice(1) : text;
  }
}

module.exports = { TextDecoder, TextEncoder };
