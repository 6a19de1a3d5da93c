// `url`.
"use strict";

const { defineLazily } = require("../core/lazy.js");
const { pathOfUrl, urlOfPath } = require("../modules/file_urls.js");
const path = require("./path.js");

/** The parts of RFC 3986, which any text has. */
const partsPattern =
  /^(?<protocol>[a-z][a-z\d+.-]*:)?(?:\/\/(?:(?<auth>[^/?#]*)@)?(?<host>[^/?#]*))?(?<pathname>[^?#]+)?(?<search>\?[^#]*)?(?<hash>#.*)?$/is;

function newUrl(...args) {
  return new (require("../web/url.js").URL)(...args);
}

function pathToFileURL(file) {
  const absolute = path.resolve(file);
  return newUrl(urlOfPath(file.endsWith("/") && absolute !== "/" ? `${absolute}/` : absolute));
}

/** The older interface, which also takes a relative URL. */
function parse(href, parsesQuery = false) {
  const { groups } = partsPattern.exec(href);
  const { protocol = null, auth = null, host = null, search = null, hash = null } = groups;
  const pathname = groups.pathname ?? (host === null ? null : "/");
  const [, hostname = null, port = null] = host === null ? [] : /^(.*?)(?::(\d+))?$/s.exec(host);
  const text = search?.slice(1) ?? null;
  const query = parsesQuery ? require("./querystring.js").parse(text ?? "") : text;
  const whole = `${pathname ?? ""}${search ?? ""}` || null;
  const slashes = host === null ? null : true;
  return {
    protocol,
    slashes,
    auth,
    host,
    port,
    hostname,
    hash,
    search,
    query,
    pathname,
    path: whole,
    href,
  };
}

function format(url) {
  if (typeof url === "string" || url.searchParams) {
    return `${url}`;
  }
  const host = url.host ?? [url.hostname, url.port].filter(Boolean).join(":");
  const query = Object(url.query) === url.query && require("./querystring.js").stringify(url.query);
  return [
    url.protocol?.replace(/:?$/, ":"),
    (host || url.slashes) && `//${url.auth ? `${url.auth}@` : ""}${host}`,
    url.pathname,
    url.search ?? (query && `?${query}`),
    url.hash,
  ]
    .filter(Boolean)
    .join("");
}

function resolve(from, to) {
  const standIn = "relative://";
  return newUrl(to, newUrl(from, standIn + "/")).href.replace(standIn, "");
}

module.exports = { fileURLToPath: pathOfUrl, format, parse, pathToFileURL, resolve };
defineLazily(module.exports, {
  URL: () => require("../web/url.js").URL,
  URLSearchParams: () => require("../web/url.js").URLSearchParams,
});
