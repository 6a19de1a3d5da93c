// Module and Instance.
"use strict";

const { bytesOf } = require("../core/bytes.js");
const native = require("../native.js");
const { InvokeShortcuts } = require("./invokes.js");
const idl = require("./webidl.js");

/** @type {WeakMap<object, Map<number, unknown>>} What its options supply, by import position. */
const suppliedImports = new WeakMap();

function compile(source, options) {
  const bytes = bytesOf(source, "bytes");
  const { builtins, importedStringConstants } = idl.toDictionary(options, "the options");
  const module = native.compile(bytes.length === 0 ? new Uint8Array() : bytes);
  const sets = builtins === undefined ? [] : idl.toSequence(builtins, "builtins");
  const constants = importedStringConstants ?? undefined;
  if (sets.length > 0 || constants !== undefined) {
    suppliedImports.set(module, require("./strings.js").supply(module, sets, constants));
  }
  return module;
}

function readImports(module, importObject) {
  const supplied = suppliedImports.get(module);
  if (importObject !== undefined && !idl.isObject(importObject)) {
    throw new TypeError("the imports must be an object");
  }
  return native.imports(module).map((wanted, position) => {
    if (supplied?.has(position)) {
      return supplied.get(position);
    }
    const namespace = importObject?.[wanted.module];
    if (!idl.isObject(namespace)) {
      throw new TypeError(`the imports must have an object "${wanted.module}", for ${wanted.name}`);
    }
    return namespace[wanted.name];
  });
}

class Module {
  constructor(bytes, options = undefined) {
    return idl.adopt(compile(bytes, options), new.target);
  }

  static exports(module) {
    return native.exports(module);
  }

  static imports(module) {
    const supplied = suppliedImports.get(module);
    return native.imports(module).filter((_import, position) => !supplied?.has(position));
  }

  static customSections(module, name) {
    idl.requireArguments(arguments, 2);
    return native.customSections(module, `${name}`);
  }
}

/** The values of a module's imports, once they have been read. */
class ReadImports {
  constructor(module, importObject) {
    this.values = readImports(module, importObject);
  }
}

class Instance {
  #exports;

  constructor(module, importObject = undefined) {
    const { values } =
      importObject instanceof ReadImports ? importObject : new ReadImports(module, importObject);
    const shortcuts = new InvokeShortcuts(module, values);
    this.#exports = native.instantiate(module, shortcuts.imports, shortcuts.wrappers);
    shortcuts.connect(this.#exports);
  }

  get exports() {
    return this.#exports;
  }
}

module.exports = { Instance, Module, ReadImports, compile };
