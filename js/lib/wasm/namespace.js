// The WebAssembly namespace.
"use strict";

const native = require("../native.js");
const entities = require("./entities.js");
const errors = require("./errors.js");
const { Instance, Module, ReadImports, compile } = require("./modules.js");
const { Suspending, promising } = require("./promises.js");
const { asInterface, toSequence } = require("./webidl.js");

/** The imports are read at once, and the start function runs later. */
async function instantiateModule(module, importObject) {
  const imports = new ReadImports(module, importObject);
  await undefined;
  return new Instance(module, imports);
}

async function instantiateBytes(bytes, importObject, options) {
  const module = compile(bytes, options);
  await undefined;
  return { module, instance: await instantiateModule(module, importObject) };
}

async function bodyOf(source) {
  const response = await source;
  if (!(response instanceof require("../web/fetch.js").Response) || !response.ok) {
    throw new TypeError("expected a Response that has succeeded");
  }
  return response.arrayBuffer();
}

const WebAssembly = {
  validate(bytes, options = undefined) {
    try {
      compile(bytes, options);
      return true;
    } catch (error) {
      if (error instanceof errors.CompileError) {
        return false;
      }
      throw error;
    }
  },

  compile(bytes, options = undefined) {
    return new Promise((resolve) => resolve(compile(bytes, options)));
  },

  instantiate(source, importObject = undefined, options = undefined) {
    const instantiate = native.isModule(source) ? instantiateModule : instantiateBytes;
    return instantiate(source, importObject, options);
  },

  async compileStreaming(source, options = undefined) {
    return compile(await bodyOf(source), options);
  },

  async instantiateStreaming(source, importObject = undefined, options = undefined) {
    return instantiateBytes(await bodyOf(source), importObject, options);
  },

  promising,

  get JSTag() {
    return scriptTag;
  },
};

const interfaces = { Module, Instance, Suspending, ...entities };
Object.values(interfaces).forEach(asInterface);
for (const [name, value] of Object.entries({ ...interfaces, ...errors })) {
  Object.defineProperty(WebAssembly, name, { value, writable: true, configurable: true });
}
Object.defineProperty(WebAssembly, Symbol.toStringTag, {
  value: "WebAssembly",
  configurable: true,
});

const listOf = (results) => toSequence(results, "the results of the import");
const scriptTag = native.setClasses({ ...interfaces, ...errors, RangeError, listOf });

module.exports = { WebAssembly };
