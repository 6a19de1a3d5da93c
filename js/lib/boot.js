// The first JavaScript that a thread runs: loads the other files of this folder on demand, and
// starts the script. They are CommonJS modules, with a `require` that sees only what is packed.
"use strict";

/** What the kept libraries mean by the names that they require. */
const aliases = new Map([
  ["abort-controller", "web/abort.js"],
  ["base64-js", "kept/base64-js/index.js"],
  ["buffer", "node/buffer.js"],
  ["events", "node/events.js"],
  ["ieee754", "kept/ieee754/index.js"],
  ["process/", "node/process.js"],
  ["punycode/", "kept/punycode/punycode.js"],
  ["safe-buffer", "node/buffer.js"],
  ["string_decoder/", "node/string_decoder.js"],
  ["tr46", "web/domains.js"],
  ["webidl-conversions", "kept/webidl-conversions/lib/index.js"],
]);

/**
 * @param {string} specifier
 * @param {string} importer
 */
function nameOf(specifier, importer) {
  if (!specifier.startsWith(".")) {
    return aliases.get(specifier) ?? specifier;
  }
  const parts = importer.split("/").slice(0, -1);
  for (const part of specifier.split("/")) {
    if (part === "..") {
      parts.pop();
    } else if (part !== ".") {
      parts.push(part);
    }
  }
  const name = parts.join("/");
  return name.endsWith(".js") || name.endsWith(".json") ? name : `${name}.js`;
}

/** @param {typeof import("./native.js")} native */
exports.start = (native) => {
  /** @type {Map<string, {exports: any}>} */
  const loaded = new Map([["native.js", { exports: native }]]);

  /** @param {string} name */
  function load(name) {
    if (!loaded.has(name)) {
      const body = native.loadPacked(name);
      if (!body) {
        throw new Error(`script mode's library has no ${name}`);
      }
      const module = { exports: {} };
      loaded.set(name, module);
      try {
        body.call(module.exports, module.exports, (next) => load(nameOf(next, name)), module);
      } catch (error) {
        // Stack or memory has run out, which it may not have at the next attempt.
        loaded.delete(name);
        throw error;
      }
    }
    return loaded.get(name).exports;
  }

  load("core/main.js").run();
};
