// The modules of Node that a script can name.
"use strict";

const { coded, refusal } = require("../core/errors.js");

const present = new Map(
  Object.entries({
    assert: () => require("../node/assert.js"),
    "assert/strict": () => require("../node/assert.js").strict,
    buffer: () => require("../node/buffer.js"),
    console: () => require("../node/console.js").console,
    constants: () => require("../node/fs/constants.js").constants,
    crypto: () => require("../node/crypto.js"),
    events: () => require("../node/events.js"),
    fs: () => require("../node/fs/index.js"),
    "fs/promises": () => require("../node/fs/promises.js"),
    module: () => require("./commonjs.js").Module,
    os: () => require("../node/os.js").os,
    path: () => require("../node/path.js"),
    "path/posix": () => require("../node/path.js"),
    perf_hooks: () => require("../node/perf_hooks.js"),
    process: () => require("../node/process.js"),
    punycode: () => require("kept/punycode/punycode.js"),
    querystring: () => require("../node/querystring.js"),
    readline: () => require("../node/readline.js"),
    "readline/promises": () => require("../node/readline.js").promises,
    stream: () => require("../node/stream.js"),
    "stream/consumers": () => require("../node/stream_consumers.js"),
    "stream/promises": () => require("../node/stream.js").promises,
    "stream/web": () => require("../web/streams.js").classes,
    string_decoder: () => require("../node/string_decoder.js"),
    timers: () => require("../node/timers.js"),
    "timers/promises": () => require("../node/timers.js").promises,
    tty: () => require("../node/stdio.js").tty,
    url: () => require("../node/url.js"),
    util: () => require("../node/util.js"),
    "util/types": () => require("../node/types.js"),
    vm: () => require("../node/vm.js"),
    wasi: () => require("../node/wasi/index.js"),
    worker_threads: () => require("../node/worker_threads.js"),
    zlib: () => require("../node/zlib.js"),
  }),
);

/** Packages often import what they never use. So these load, and each of their functions refuses. */
const absent = new Map(
  Object.entries({
    "there is no network": "dgram dns dns/promises http http2 https net tls",
    "there are no child processes": "child_process cluster",
    "it has only a part of Node's library":
      "async_hooks diagnostics_channel domain inspector repl v8",
  }).flatMap(([reason, names]) => names.split(" ").map((name) => [name, reason])),
);

const webExports = "Agent Server createServer get request";
/** `import *` and `import()` see only the names that are listed. */
const absentExports = {
  async_hooks: "AsyncLocalStorage AsyncResource createHook executionAsyncId",
  child_process: "ChildProcess exec execFile execFileSync execSync fork spawn spawnSync",
  cluster: "fork",
  dgram: "Socket createSocket",
  diagnostics_channel: "channel subscribe tracingChannel",
  dns: "Resolver lookup resolve",
  "dns/promises": "Resolver lookup resolve",
  domain: "create",
  http: webExports,
  http2: "connect createSecureServer createServer",
  https: webExports,
  inspector: "Session open url",
  net: "Server Socket connect createConnection createServer isIP",
  repl: "start",
  tls: "Server TLSSocket connect createServer",
  v8: "deserialize getHeapStatistics serialize setFlagsFromString",
};

/** By these, loaders ask what kind of object a module is. */
const probes = ["then", "default", "__esModule"];
const absentModules = new Map();

function makeAbsentModule(name) {
  const get = (plain, key) =>
    typeof key === "symbol" || key in plain || probes.includes(key)
      ? plain[key]
      : refusal(`${name}.${key}`, absent.get(name));
  // As the prototype, it outlasts the copies that bundlers make of a module.
  const any = new Proxy({}, { get });
  const listed = Object.fromEntries(absentExports[name].split(" ").map((key) => [key, any[key]]));
  return Object.setPrototypeOf(listed, any);
}

/** @param {string} specifier */
function bareName(specifier) {
  return specifier.replace(/^node:/, "");
}

/** @param {string} specifier */
function isBuiltin(specifier) {
  return present.has(bareName(specifier)) || absent.has(bareName(specifier));
}

/** @param {string} specifier */
function loadBuiltin(specifier) {
  const name = bareName(specifier);
  if (present.has(name)) {
    return present.get(name)();
  }
  if (!absent.has(name)) {
    throw coded(Error, "ERR_UNKNOWN_BUILTIN_MODULE", `script mode has no module ${specifier}`);
  }
  if (!absentModules.has(name)) {
    absentModules.set(name, makeAbsentModule(name));
  }
  return absentModules.get(name);
}

module.exports = { bareName, isBuiltin, loadBuiltin, names: [...present.keys(), ...absent.keys()] };
