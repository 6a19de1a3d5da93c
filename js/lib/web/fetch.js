// `fetch` and its classes, for loaders that get their module from a URL. There is no network: it
// reads data: URLs, and the files that `fs` can.
"use strict";

const { joinBytes } = require("../core/bytes.js");
const { pathOfLocation, readDataUrl } = require("../modules/file_urls.js");
const { Blob } = require("./blob.js");

const statuses = { ok: 200, firstRedirection: 300 };

class Headers {
  #fields = new Map();

  /** @param {any} [fields] Pairs, or an object. */
  constructor(fields = {}) {
    for (const [name, value] of fields[Symbol.iterator] ? fields : Object.entries(fields)) {
      this.append(name, value);
    }
  }

  get(name) {
    return this.#fields.get(name.toLowerCase()) ?? null;
  }

  has(name) {
    return this.get(name) !== null;
  }

  set(name, value) {
    this.#fields.set(name.toLowerCase(), `${value}`);
  }

  append(name, value) {
    this.set(name, this.has(name) ? `${this.get(name)}, ${value}` : value);
  }

  delete(name) {
    this.#fields.delete(name.toLowerCase());
  }

  forEach(visit) {
    this.#fields.forEach((value, name) => visit(value, name, this));
  }

  entries() {
    return this.#fields.entries();
  }

  [Symbol.iterator]() {
    return this.entries();
  }
}

class Request {
  constructor(resource, options) {
    this.url = resource instanceof Request ? resource.url : `${resource}`;
    this.method = options?.method ?? "GET";
    this.headers = new Headers(options?.headers);
  }
}

class Response {
  url = "";
  /** A Blob, until the script asks for a stream. */
  #content;

  constructor(body = null, { status = statuses.ok, statusText = "", headers = {} } = {}) {
    this.#content = body === null || body.getReader ? body : new Blob([body]);
    this.status = status;
    this.statusText = statusText;
    this.ok = status >= statuses.ok && status < statuses.firstRedirection;
    this.headers = new Headers(headers);
  }

  get body() {
    if (this.#content instanceof Blob) {
      this.#content = this.#content.stream();
    }
    return this.#content;
  }

  async blob() {
    const content = this.#content ?? new Blob();
    const part = content instanceof Blob ? content : joinBytes(await Array.fromAsync(content));
    return new Blob([part], { type: this.headers.get("content-type") ?? "" });
  }

  async arrayBuffer() {
    return (await this.blob()).arrayBuffer();
  }

  async bytes() {
    return (await this.blob()).bytes();
  }

  async text() {
    return (await this.blob()).text();
  }

  async json() {
    return JSON.parse(await this.text());
  }

  clone() {
    let copy = this.#content;
    if (copy?.tee) {
      [this.#content, copy] = copy.tee();
    }
    return Object.assign(new Response(copy, this), { url: this.url });
  }
}

function read(url) {
  if (url.startsWith("data:")) {
    return readDataUrl(url);
  }
  if (/^(?!file:)[a-z][\w+.-]*:/i.test(url)) {
    throw new TypeError(`fetch of ${url} is not available in script mode: there is no network`);
  }
  const path = pathOfLocation(url);
  const type = path.endsWith(".wasm") ? "application/wasm" : "application/octet-stream";
  return { type, bytes: require("../node/fs/files.js").operations.readFile(path) };
}

async function fetch(resource) {
  const { url } = new Request(resource);
  const { type, bytes } = read(url);
  const headers = { "content-type": type, "content-length": bytes.length };
  return Object.assign(new Response(bytes, { statusText: "OK", headers }), { url });
}

module.exports = { Headers, Request, Response, fetch };
