// Blob and File.
"use strict";

const { bytesOf, isAnyArrayBuffer, joinBytes } = require("../core/bytes.js");
const { realNow } = require("../core/real_date.js");
const { cloneParts } = require("./clone.js");
const { TextDecoder, TextEncoder } = require("./encoding.js");

class Blob {
  #bytes;

  constructor(parts = [], { type = "" } = {}) {
    this.#bytes = joinBytes(Array.from(parts, Blob.#bytesOf));
    this.type = type.toLowerCase();
  }

  static #bytesOf(part) {
    if (part instanceof Blob) {
      return part.#bytes;
    }
    const isBinary = ArrayBuffer.isView(part) || isAnyArrayBuffer(part);
    return isBinary ? bytesOf(part) : new TextEncoder().encode(part);
  }

  [cloneParts]() {
    return [this.#bytes.slice().buffer, this.type];
  }

  get size() {
    return this.#bytes.length;
  }

  slice(start, end, type) {
    return new Blob([this.#bytes.subarray(start, end)], { type });
  }

  async bytes() {
    return this.#bytes.slice();
  }

  async arrayBuffer() {
    return this.#bytes.slice().buffer;
  }

  async text() {
    return new TextDecoder().decode(this.#bytes);
  }

  stream() {
    return require("./streams.js").streamOf(this.#bytes.slice());
  }
}

class File extends Blob {
  constructor(parts, name, options) {
    super(parts, options);
    this.name = `${name}`;
    this.lastModified = options?.lastModified ?? realNow();
  }

  [cloneParts]() {
    return [...super[cloneParts](), this.name, this.lastModified];
  }
}

module.exports = { Blob, File };
