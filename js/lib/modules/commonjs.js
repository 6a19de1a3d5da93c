// `require`, the `module` module, and the start of the main script.
"use strict";

const { coded, refusal, refusals, wrongType } = require("../core/errors.js");
const { writeText } = require("../core/output.js");
const native = require("../native.js");
const path = require("../node/path.js");
const process = require("../node/process.js");
const builtins = require("./builtins.js");
const { pathOfLocation } = require("./file_urls.js");
const { foldersAbove, formatOf, readJson, readSource, resolveFile } = require("./resolve.js");

// As in Node.
const unsettledStatus = 13;

const moduleSyntax = /(?:^|[;}\s])(?:import\s*[\w{*"'.]|export\s*[\w{*]|await\b)/;

/** @type {Record<string, Module>} */
const cache = Object.create(null);
/** Bodies that were compiled to learn their format, and have not run yet. */
const compiled = new Map();
let isMainUnfinished = false;

/** @returns {Function} */
function compile(source, file) {
  if (source.startsWith("\0asm")) {
    throw coded(Error, "ERR_UNKNOWN_FILE_EXTENSION", `${file} is no script: run it without --js`);
  }
  const start = "(function (exports, require, module, __filename, __dirname) {";
  const comment = source.startsWith("#!") ? "//" : "";
  native.noteWrapper(file, start.length + comment.length);
  return native.runScript(`${start}${comment}${source}\n})`, file);
}

/** A file that does not say what it is counts as an ES module if it is valid only as one. */
function isEsModule(file) {
  const format = formatOf(file);
  if (format !== undefined || file in cache || compiled.has(file)) {
    return format === "module";
  }
  const source = readSource(file);
  try {
    compiled.set(file, compile(source, file));
    return false;
  } catch (error) {
    if (error instanceof SyntaxError && moduleSyntax.test(source)) {
      return true;
    }
    throw error;
  }
}

function resolveFor(module, specifier, options) {
  if (typeof specifier !== "string" || specifier === "") {
    throw wrongType("id", "a string that is not empty", specifier);
  }
  if (builtins.isBuiltin(specifier) || specifier.startsWith("node:")) {
    return specifier;
  }
  return options?.paths
    ? resolveFromAny(options.paths, specifier)
    : resolveFile(specifier, module.filename, "require");
}

/** @param {string[]} folders */
function resolveFromAny(folders, specifier) {
  for (const folder of path.isAbsolute(specifier) ? ["/"] : folders) {
    try {
      return resolveFile(specifier, `${folder}/`, "require");
    } catch (error) {
      if (error.code !== "MODULE_NOT_FOUND") {
        throw error;
      }
    }
  }
  const message = `Cannot find module '${specifier}' from [${folders.join(", ")}]`;
  throw coded(Error, "MODULE_NOT_FOUND", message);
}

function makeRequire(module) {
  return Object.assign((specifier) => module.require(specifier), {
    resolve: (specifier, options) => Module._resolveFilename(specifier, module, false, options),
    main: process.mainModule,
    cache,
  });
}

function runBody(body, module) {
  const { exports, filename } = module;
  body.call(exports, exports, makeRequire(module), module, filename, module.path);
}

/** Scripts also give a plain object as the parent, or nothing. */
function moduleLike(parent) {
  return parent instanceof Module ? parent : new Module(path.resolve(parent?.filename || "[eval]"));
}

class Module {
  #resolved = new Map();

  /** Every `require` goes through this, which a script may replace. */
  static _load(specifier, parent) {
    const from = moduleLike(parent);
    if (!from.#resolved.has(specifier)) {
      from.#resolved.set(specifier, Module._resolveFilename(specifier, from));
    }
    const found = from.#resolved.get(specifier);
    return found.startsWith("/") ? loadFile(found, from) : builtins.loadBuiltin(found);
  }

  /** So may this be replaced. */
  static _resolveFilename(specifier, parent, _isMain, options) {
    return resolveFor(moduleLike(parent), specifier, options);
  }

  /** @param {Module} [parent] */
  constructor(filename = "", parent = null) {
    this.id = filename;
    this.filename = filename;
    this.path = path.dirname(filename);
    /** @type {any} */
    this.exports = {};
    this.loaded = false;
    /** @type {Module[]} */
    this.children = [];
    Object.defineProperty(this, "parent", { value: parent, writable: true });
    parent?.children.push(this);
  }

  get paths() {
    return foldersAbove(path.resolve(this.path)).map((folder) => path.join(folder, "node_modules"));
  }

  /** @param {string} specifier */
  require(specifier) {
    return Module._load(specifier, this);
  }
}

/** @param {Module} module */
function evaluate(module, isEs) {
  const file = module.filename;
  if (isEs) {
    module.exports = require("./esm.js").requireModule(file);
  } else if (formatOf(file) === "json") {
    module.exports = readJson(file);
  } else if (formatOf(file) === "addon") {
    refusal(file, "there are no native add-ons")();
  } else {
    const body = compiled.get(file) ?? compile(readSource(file), file);
    compiled.delete(file);
    runBody(body, module);
  }
}

/** @param {Module} module */
function load(module, isEs) {
  cache[module.filename] = module;
  try {
    evaluate(module, isEs);
    module.loaded = true;
  } finally {
    if (!module.loaded) {
      delete cache[module.filename];
    }
  }
  return module;
}

/** @param {string} file A real path. */
function loadFile(file, parent = null) {
  return (cache[file] ?? load(new Module(file, parent), isEsModule(file))).exports;
}

/** @param {string} named An absolute path. */
function runMain(named) {
  const file = resolveFile(named, named, "require");
  if (!isEsModule(file)) {
    process.mainModule = Object.assign(new Module(file), { id: "." });
    load(process.mainModule, false);
    return;
  }
  isMainUnfinished = true;
  require("./esm.js").runMain(file, () => {
    isMainUnfinished = false;
  });
}

/** Runs `source` as a script whose `require` and `module` are global. */
function runText(source, name) {
  const module = new Module(path.resolve(name));
  const names = { module, exports: module.exports, __filename: name, __dirname: "." };
  Object.assign(globalThis, names, { require: makeRequire(module) });
  native.runScript(source, name);
}

/** For when nothing is left that could settle a promise. */
function noteUnfinishedMain() {
  if (isMainUnfinished && process.exitCode === undefined) {
    writeText(2, "wasm-run: the script awaits a promise that nothing will settle\n");
    process.exitCode = unsettledStatus;
  }
}

Object.assign(Module, refusals("module", "findPackageJSON register registerHooks"), {
  Module,
  _cache: cache,
  builtinModules: builtins.names,
  isBuiltin: builtins.isBuiltin,
  createRequire: (location) => makeRequire(new Module(pathOfLocation(location))),
});

module.exports = {
  Module,
  isEsModule,
  loadFile,
  noteUnfinishedMain,
  runMain,
  runText,
};
