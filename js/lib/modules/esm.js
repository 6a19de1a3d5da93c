// ES modules. QuickJS links and evaluates them, and calls `resolve` and `load` here.
//
// A file's module is named by its URL. Anything else that can be imported (a CommonJS file, JSON,
// one of Node's modules) gets a *facade*: a module, written here, that exports its properties.
"use strict";

const { coded } = require("../core/errors.js");
const native = require("../native.js");
const path = require("../node/path.js");
const builtins = require("./builtins.js");
const commonjs = require("./commonjs.js");
const { pathOfLocation, pathOfUrl, readDataUrl, urlOfPath } = require("./file_urls.js");
const { importedNames } = require("./imported_names.js");
const { readSource, resolveFile } = require("./resolve.js");

/**
 * @typedef {object} Entry
 * @property {() => {source: string, meta: object}} make
 * @property {Set<Entry>} imports
 * @property {string} [source] Only while its imports are being resolved.
 * @property {boolean} [isLoaded]
 * @property {boolean} [hasRun]
 * @property {{error: unknown}} [failure]
 */

/** @type {Map<string, Entry>} */
const entries = new Map();
const hasRunKey = "backstop.hasRun";
let mainUrl;
let hasAnyFailed = false;
/** @type {Set<Entry> | undefined} While `require` loads a module: those that may be running. */
let unfinished;

/** @param {Entry["make"]} make */
function declare(name, make) {
  if (!entries.has(name)) {
    entries.set(name, { make, imports: new Set() });
  }
  return name;
}

function sourceInUrl(url) {
  const { type, bytes } = readDataUrl(url);
  if (!type.includes("javascript")) {
    throw coded(RangeError, "ERR_UNKNOWN_MODULE_FORMAT", "a data: URL must hold JavaScript");
  }
  return native.decode(bytes, "utf8");
}

function declareSource(url) {
  return declare(url, () => {
    const meta = { url, main: url === mainUrl, resolve: (specifier) => urlOf(specifier, url) };
    if (url.startsWith("data:")) {
      return { source: sourceInUrl(url), meta };
    }
    const filename = pathOfUrl(url);
    Object.assign(meta, { filename, dirname: path.dirname(filename) });
    return { source: readSource(filename), meta };
  });
}

/**
 * @param {string} target A real path, or the name of one of Node's modules.
 * @param {string[]} [wanted] Without them, the target runs as soon as the facade is loaded.
 */
function declareFacade(target, wanted) {
  const isBuiltin = !target.startsWith("/");
  const get = () => (isBuiltin ? builtins.loadBuiltin(target) : commonjs.loadFile(target));
  return declare(wanted ? `${target} {${wanted}}` : target, () => {
    const names = (wanted ?? Object.keys(Object(get()))).filter((name) => name !== "default");
    const missing = isBuiltin && names.find((name) => !(name in get()) && !get()[name]);
    if (missing) {
      throw new SyntaxError(`script mode's ${target} has no export named '${missing}'`);
    }
    const lines = names.map((name, index) => {
      const quoted = JSON.stringify(name.toWellFormed());
      return `const _${index} = value[${quoted}]; export { _${index} as ${quoted} };`;
    });
    const source = `const value = import.meta.get(); export default value; ${lines.join(" ")}`;
    return { source, meta: { get } };
  });
}

function pathOfImporter(importer) {
  return /^(\/|file:)/.test(importer) ? pathOfLocation(importer) : path.resolve("[eval]");
}

/** @returns {string} A URL, with the scheme node: for one of Node's modules. */
function urlOf(specifier, importer, mustExist = false) {
  if (builtins.isBuiltin(specifier) || specifier.startsWith("node:")) {
    return `node:${builtins.bareName(specifier)}`;
  }
  if (specifier.startsWith("data:")) {
    return specifier;
  }
  if (/^(?!file:)[a-z][\w+.-]*:/i.test(specifier)) {
    const message = `Cannot import '${specifier}': script mode loads only file:, data: and node:`;
    throw coded(Error, "ERR_UNSUPPORTED_ESM_URL_SCHEME", message);
  }
  const from = pathOfImporter(importer);
  if (!/^(file:|\.{0,2}\/)/.test(specifier)) {
    return urlOfPath(resolveFile(specifier, from, "import"));
  }
  const [, place, suffix] = /^([^?#]*)(.*)$/s.exec(specifier);
  const named = place.startsWith("file:") ? pathOfUrl(place) : decodeURIComponent(place);
  const file = mustExist ? resolveFile(named, from, "import") : path.resolve(from, "..", named);
  return urlOfPath(file) + suffix;
}

/**
 * QuickJS cannot link to a module that has failed to load, nor start one that is running.
 * @param {Entry} first
 */
function checkUsable(first, specifier) {
  const reached = new Set([first]);
  for (const entry of reached) {
    if (entry.failure) {
      throw entry.failure.error;
    }
    if (unfinished?.has(entry)) {
      const message = `Cannot require '${specifier}', which leads to a module that has not run yet`;
      throw coded(Error, "ERR_REQUIRE_CYCLE_MODULE", message);
    }
    entry.imports.forEach((next) => reached.add(next));
  }
}

function declareImport(specifier, importer) {
  const url = urlOf(specifier, importer, true);
  const target = url.startsWith("file:") ? pathOfUrl(url) : url;
  const isFile = target !== url;
  if (url.startsWith("data:") || (isFile && (entries.has(url) || commonjs.isEsModule(target)))) {
    return declareSource(url);
  }
  const source = entries.get(importer)?.source;
  return declareFacade(target, source && importedNames(source, specifier));
}

/** @returns {string} The name of the module. */
function resolve(specifier, importer) {
  const name = specifier.startsWith("require:") ? specifier : declareImport(specifier, importer);
  const entry = entryNamed(name);
  if (hasAnyFailed || unfinished) {
    checkUsable(entry, specifier);
  }
  if (entries.get(importer)?.source !== undefined) {
    entries.get(importer).imports.add(entry);
  }
  return name;
}

function entryNamed(name) {
  if (!entries.has(name)) {
    throw coded(Error, "ERR_MODULE_NOT_FOUND", `Cannot find module '${name}'`);
  }
  return entries.get(name);
}

function load(name) {
  const entry = entryNamed(name);
  const { source, meta } = entry.make();
  Object.assign(entry, { source, isLoaded: true });
  return {
    source: `${source}\n;import.meta[Symbol.for("${hasRunKey}")]();`,
    fail(error) {
      Object.assign(entry, { source: undefined, failure: { error } });
      hasAnyFailed = true;
    },
    finish(importMeta) {
      entry.source = undefined;
      const value = () => Object.assign(entry, { hasRun: true });
      Object.defineProperty(Object.assign(importMeta, meta), Symbol.for(hasRunKey), { value });
    },
  };
}

function evaluate(specifier) {
  return native.runModule(`import ${JSON.stringify(specifier)};`, "backstop:entry");
}

/** @param {() => void} onSettled */
function runMain(file, onSettled) {
  mainUrl = urlOfPath(file);
  const fail = (thrown) => {
    onSettled();
    require("../core/uncaught.js").handleException(thrown);
  };
  evaluate(declareSource(mainUrl)).then(onSettled, fail);
}

/** `require` of an ES module, which must not await anything. */
function requireModule(file) {
  const url = declareSource(urlOfPath(file));
  const outer = unfinished;
  let namespace;
  const name = declare(`require:${entries.size}:${url}`, () => ({
    source: `import * as all from ${JSON.stringify(url)}; import.meta.give(all);`,
    meta: { give: (all) => (namespace = all) },
  }));
  unfinished = new Set(entries.values().filter((entry) => entry.isLoaded && !entry.hasRun));
  try {
    const promise = evaluate(name);
    promise.catch(() => {});
    const [state, reason] = native.inspectPromise(promise);
    if (state === "rejected") {
      throw reason;
    }
  } finally {
    unfinished = outer;
  }
  if (!namespace) {
    const message = `Cannot require ${file}, which has a top-level await: use import()`;
    throw coded(Error, "ERR_REQUIRE_ASYNC_MODULE", message);
  }
  return "module.exports" in namespace ? namespace["module.exports"] : namespace;
}

module.exports = { load, requireModule, resolve, runMain };
