// Finds the file that `require` or `import` names, by Node's rules. The two differ here only in the
// conditions of `exports`. An installed package becomes readable when it is first named.
"use strict";

const { coded } = require("../core/errors.js");
const native = require("../native.js");
const path = require("../node/path.js");

/** @typedef {"require" | "import"} Manner */

const extensions = [".js", ".json", ".node"];
const packagesFolder = "node_modules";

// As in Node, what has been found is not looked for again. Nothing is kept about a folder that is
// out of sight, since its package may yet be named.
const manifests = new Map();
const scopes = new Map();
const resolutions = new Map();

/** Without a byte-order mark. */
function readSource(file) {
  const text = native.readText(file);
  return text.startsWith("\uFEFF") ? text.slice(1) : text;
}

function readJson(file) {
  const text = readSource(file);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new SyntaxError(`${file}: ${error.message}`, { cause: error });
  }
}

function manifestIn(folder) {
  if (!manifests.has(folder)) {
    const file = path.join(folder, "package.json");
    if (native.typeAt(file) !== "file") {
      return undefined;
    }
    manifests.set(folder, readJson(file));
  }
  return manifests.get(folder);
}

/** @param {string} folder It comes first, and the root last. */
function foldersAbove(folder) {
  return folder === "/" ? [folder] : [folder, ...foldersAbove(path.dirname(folder))];
}

/** The nearest package.json. */
function scopeOf(start) {
  const scope = scopes.get(start) ?? findScope(start);
  scopes.set(start, scope);
  return scope;
}

function findScope(start) {
  for (const folder of foldersAbove(start)) {
    if (path.basename(folder) === packagesFolder) {
      break;
    }
    const manifest = manifestIn(folder);
    if (manifest) {
      return { folder, manifest };
    }
  }
  return undefined;
}

function asFile(base) {
  const candidates = [base, ...extensions.map((extension) => base + extension)];
  return candidates.find((candidate) => native.typeAt(candidate) === "file");
}

function asFolder(folder) {
  const main = manifestIn(folder)?.main;
  const bases = typeof main === "string" ? [main, `${main}/index`, "index"] : ["index"];
  return bases.map((base) => asFile(path.join(folder, base))).find(Boolean);
}

/** @param {"exports" | "imports"} field */
function targetIn(manifest, field, entry, manner) {
  // Without a name, the library takes the entry as it is.
  const map = { name: "", [field]: manifest[field] };
  const options = { require: manner === "require", conditions: ["module-sync"] };
  try {
    return require("kept/resolve.exports/dist/index.js")[field](map, entry, options)?.[0];
  } catch {
    const message = `The package ${manifest.name} has no '${entry}' in its "${field}"`;
    throw coded(Error, "ERR_PACKAGE_PATH_NOT_EXPORTED", message);
  }
}

function inPackage(folder, subpath, manner) {
  const manifest = manifestIn(folder);
  if (manifest?.exports) {
    return asFile(path.join(folder, targetIn(manifest, "exports", `.${subpath}`, manner)));
  }
  return (subpath && asFile(folder + subpath)) || asFolder(folder + subpath);
}

function inInstalledPackage(specifier, start, manner) {
  const [, name, subpath] = /^((?:@[^/]*\/)?[^/]*)(.*)$/s.exec(specifier);
  const scope = scopeOf(start);
  if (scope?.manifest.name === name && scope.manifest.exports) {
    return inPackage(scope.folder, subpath, manner);
  }
  for (const folder of foldersAbove(start)) {
    const place = path.join(folder, packagesFolder, name);
    const admitted = native.admitPackage(folder, name);
    const found =
      admitted || native.typeAt(place) === "directory"
        ? inPackage(admitted ?? place, subpath, manner)
        : asFile(place + subpath);
    if (found) {
      return found;
    }
  }
  return undefined;
}

/** A path that leads into a package names it as well as its bare name does. */
function admitPackageAround(file) {
  const match = /^(.*)\/node_modules\/((?:@[^/]+\/)?[^/]+)(.*)$/s.exec(file);
  const admitted = match && native.admitPackage(match[1] || "/", match[2]);
  return admitted ? admitted + match[3] : file;
}

function find(specifier, start, manner) {
  if (specifier.startsWith("#")) {
    const scope = scopeOf(start);
    const target = scope && targetIn(scope.manifest, "imports", specifier, manner);
    return target && find(target, scope.folder, manner);
  }
  if (!/^(\/|\.\.?(\/|$))/.test(specifier)) {
    return inInstalledPackage(specifier, start, manner);
  }
  const base = admitPackageAround(path.resolve(start, specifier));
  return (!specifier.endsWith("/") && asFile(base)) || asFolder(base);
}

/**
 * @param {string} specifier
 * @param {string} importer The path of the file that names it.
 * @param {Manner} manner
 * @returns {string} A real path.
 */
function resolveFile(specifier, importer, manner) {
  const folder = importer.slice(0, importer.lastIndexOf("/") + 1);
  const question = [manner, folder, specifier].join("\0");
  if (resolutions.has(question)) {
    return resolutions.get(question);
  }
  const found = find(specifier, path.resolve(folder), manner);
  if (!found) {
    const code = manner === "require" ? "MODULE_NOT_FOUND" : "ERR_MODULE_NOT_FOUND";
    const hint = "a script sees only its own package, installed packages and what --dir grants";
    throw coded(Error, code, `Cannot find module '${specifier}' from ${importer}; ${hint}`);
  }
  const file = native.realPath(found);
  // A relative folder depends on the working directory.
  if (folder.startsWith("/") && native.typeAt(folder) === "directory") {
    resolutions.set(question, file);
  }
  return file;
}

/** @returns {"module" | "commonjs" | "json" | "addon" | undefined} Nothing if the syntax decides. */
function formatOf(file) {
  const byExtension = { ".mjs": "module", ".cjs": "commonjs", ".json": "json", ".node": "addon" };
  const extension = path.extname(file);
  const isPlain = extension === ".js" || extension === "";
  return isPlain ? scopeOf(path.dirname(file))?.manifest.type : byExtension[extension];
}

module.exports = { foldersAbove, formatOf, readJson, readSource, resolveFile };
