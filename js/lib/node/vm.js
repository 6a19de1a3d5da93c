// `vm`, for running code in the one context that a thread has.
"use strict";

const { refusal } = require("../core/errors.js");
const native = require("../native.js");

function runInThisContext(source, options) {
  const name = typeof options === "string" ? options : options?.filename;
  return native.runScript(`${source}`, name ?? "evalmachine.<anonymous>");
}

function compileFunction(body, parameters = [], options = undefined) {
  return runInThisContext(`(function (${parameters.join(", ")}) {${body}\n})`, options);
}

class Script {
  #source;
  #options;

  constructor(source, options) {
    this.#source = source;
    this.#options = options;
  }

  runInThisContext() {
    return runInThisContext(this.#source, this.#options);
  }
}

const vm = { Script, compileFunction, runInThisContext };
for (const name of ["createContext", "runInContext", "runInNewContext"]) {
  vm[name] = refusal(`vm.${name}`, "a thread has one context");
  Script.prototype[name] = vm[name];
}

module.exports = vm;
