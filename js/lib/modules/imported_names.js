// Which names an ES module takes from another. QuickJS must know a module's exports before anything
// runs, and a CommonJS module has them only afterwards. With the names that are wanted, it can still
// run in its turn.
"use strict";

const longestClause = 4096;
const listed = /\b(?:import\s*(?:[\w$]+\s*,\s*)?|export\s*)\{([^{}]*)\}\s*from\s*$/;
const unlisted = /\bimport\s*(?:[\w$]+\s+from\s*)?$/;
const plainName = /^\s*([\w$]+)(?:\s+as\s+[\w$]+)?\s*$/;

/** The text before each place where `specifier` stands in quotes. */
function* textsBefore(source, specifier) {
  for (const quoted of [`"${specifier}"`, `'${specifier}'`]) {
    for (let at = source.indexOf(quoted); at >= 0; at = source.indexOf(quoted, at + 1)) {
      const text = source.slice(Math.max(at - longestClause, 0), at);
      yield text.slice(Math.max(text.lastIndexOf("import "), text.lastIndexOf(";"), 0));
    }
  }
}

/**
 * @param {string} source
 * @param {string} specifier
 * @returns {string[] | undefined} Nothing if it takes them all, or that cannot be ruled out.
 */
function importedNames(source, specifier) {
  const names = new Set();
  let isFound = false;
  for (const text of textsBefore(source, specifier)) {
    const list = listed.exec(text)?.[1];
    if (list === undefined && !unlisted.test(text)) {
      if (/(?:from|\*\/)\s*$/.test(text)) {
        return undefined;
      }
      continue;
    }
    isFound = true;
    for (const item of list?.split(",").filter((each) => each.trim() !== "") ?? []) {
      names.add(plainName.exec(item)?.[1]);
    }
  }
  return isFound && !names.has(undefined) ? [...names] : undefined;
}

module.exports = { importedNames };
