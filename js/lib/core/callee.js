// Names what a script has called in vain. QuickJS says only "not a function", but its innermost
// frame points at the parenthesis of that call.
"use strict";

const { pathOfUrl } = require("../modules/file_urls.js");
const { readSource } = require("../modules/resolve.js");
const native = require("../native.js");
const { CallSite, isScriptFrame } = require("./stack.js");
const { traceOf } = require("./traces.js");

const longestCallee = 200;
const chainAtEnd = /[\p{ID_Continue}$#.?]*[\p{ID_Continue}$](?=\s*$)/u;

/** The source that leads up to the site, if a call's arguments begin there. */
function sourceBefore(site) {
  const file = site.getFileName();
  const source = readSource(file.startsWith("file:") ? pathOfUrl(file) : file);
  // A column counts characters, and not the units of a string.
  const line = [...source.split("\n")[site.getLineNumber() - 1]];
  const end = site.getColumnNumber() - 1;
  return line[end] === "(" ? line.slice(Math.max(end - longestCallee, 0), end).join("") : "";
}

/** @returns {string | undefined} Such as "table.grow". */
function calleeOf(error) {
  const [frame] = traceOf(error)?.frames?.split("\n", 1) ?? [];
  if (!frame || !isScriptFrame(frame) || !/ \((file:)?\//.test(frame)) {
    return undefined;
  }
  try {
    const site = new CallSite(native.joinFrames(frame, undefined, true));
    const chain = chainAtEnd.exec(sourceBefore(site))?.[0];
    // A `?` that is not part of `?.` ends a condition, and a leading dot follows an expression.
    return chain?.replace(/^.*(\?(?!\.)|\.\.\.)/, "").replace(/^(?=\??\.)/, "(...)");
  } catch {
    return undefined;
  }
}

module.exports = { calleeOf };
