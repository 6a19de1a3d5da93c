// The global names that Node has beyond the language's own.
"use strict";

const { WebAssembly } = require("../wasm/namespace.js");
const { defineLazily } = require("./lazy.js");

/** The file that exports each. */
const homes = {
  "../intl/index.js": "Intl",
  "../node/buffer.js": "Buffer atob btoa",
  "../node/console.js": "console",
  "../node/os.js": "navigator",
  "../node/perf_hooks.js": "performance",
  "../node/timers.js":
    "setTimeout clearTimeout setInterval clearInterval setImmediate clearImmediate queueMicrotask",
  "../web/abort.js": "AbortController AbortSignal",
  "../web/blob.js": "Blob File",
  "../web/clone.js": "structuredClone",
  "../web/crypto.js": "crypto",
  "../web/encoding.js": "TextDecoder TextEncoder",
  "../web/events.js": "CustomEvent DOMException Event EventTarget MessageEvent",
  "../web/fetch.js": "fetch Headers Request Response",
  "../web/messaging.js": "MessageChannel MessagePort",
  "../web/url.js": "URL URLSearchParams",
};

const streamClasses = `ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy
  DecompressionStream ReadableStream ReadableStreamBYOBReader ReadableStreamDefaultReader
  TextDecoderStream TextEncoderStream TransformStream WritableStream WritableStreamDefaultWriter`;

const makers = { global: () => globalThis, process: () => require("../node/process.js") };
for (const [file, names] of Object.entries(homes)) {
  for (const name of names.split(" ")) {
    makers[name] = () => require(file)[name];
  }
}
for (const name of streamClasses.split(/\s+/)) {
  makers[name] = () => require("../web/streams.js").classes[name];
}
defineLazily(globalThis, makers, false);
Object.defineProperty(globalThis, "WebAssembly", {
  value: WebAssembly,
  writable: true,
  configurable: true,
});
Object.defineProperty(globalThis, Symbol.toStringTag, { value: "global", configurable: true });
