// The file: and data: URLs, without loading the parser of URLs.
"use strict";

const { coded, wrongType } = require("../core/errors.js");
const native = require("../native.js");

/** @param {string} path An absolute one. */
function urlOfPath(path) {
  return `file://${encodeURI(path.toWellFormed()).replace(/[?#]/g, encodeURIComponent)}`;
}

/** @param {string | {href: string}} url */
function pathOfUrl(url) {
  const text = typeof url === "string" ? url : url?.href;
  if (typeof text !== "string") {
    throw wrongType("url", "a string or a URL", url);
  }
  const match = /^file:(?:\/\/(?:localhost)?)?(\/(?!\/)[^?#]*|\/)(?:[?#]|$)/i.exec(text);
  if (!match) {
    throw coded(
      TypeError,
      "ERR_INVALID_URL_SCHEME",
      "The URL must be of scheme file, with no host",
    );
  }
  if (/%2f/i.test(match[1])) {
    const message = "File URL path must not include encoded / characters";
    throw coded(TypeError, "ERR_INVALID_FILE_URL_PATH", message);
  }
  return decodeURIComponent(match[1]);
}

/** @param {string | {href: string}} location A path or a file: URL. */
function pathOfLocation(location) {
  const isPath = typeof location === "string" && !location.startsWith("file:");
  return isPath ? location : pathOfUrl(location);
}

/** @param {string} url */
function readDataUrl(url) {
  const [, type = "", data = ""] = /^data:([^,]*),(.*)$/s.exec(url) ?? [];
  const text = data.includes("%") ? decodeURIComponent(data) : data;
  const bytes = new Uint8Array(native.encode(text, type.endsWith(";base64") ? "base64" : "utf8"));
  return { type: type.replace(/;base64$/, ""), bytes };
}

module.exports = { pathOfLocation, pathOfUrl, readDataUrl, urlOfPath };
