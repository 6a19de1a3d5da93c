// `querystring`, with its usual separators.
"use strict";

function parse(text) {
  const { URLSearchParams } = require("../web/url.js");
  const fields = Object.create(null);
  for (const [name, value] of new URLSearchParams(text)) {
    fields[name] = name in fields ? [fields[name], value].flat() : value;
  }
  return fields;
}

function stringify(fields = {}) {
  const pair = (name, value) => `${encodeURIComponent(name)}=${encodeURIComponent(value ?? "")}`;
  return Object.entries(fields)
    .flatMap(([name, values]) => [values].flat().map((value) => pair(name, value)))
    .join("&");
}

module.exports = {
  decode: parse,
  encode: stringify,
  escape: encodeURIComponent,
  parse,
  stringify,
  unescape: decodeURIComponent,
};
