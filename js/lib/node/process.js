// `process`. Its arguments, variables and directory are the guest's, as the command line set them.
"use strict";

const { coded, refusal, refusals, requireFunction } = require("../core/errors.js");
const { defineLazily } = require("../core/lazy.js");
const loop = require("../core/loop.js");
const native = require("../native.js");
const EventEmitter = require("./events.js");

/** The release whose library this follows. Scripts test it to learn what they may use. */
const nodeVersion = "24.0.0";
const millisecondsInSecond = 1e3;
const nanosecondsInMillisecond = 1e6;
const nanosecondsInSecond = 1e9;
/** The user and the group that `stat` gives every guest. */
const guestId = 0;

const facts = native.describeProcess();
let isExiting = false;
let creationMask = 0o022;

function exit(status) {
  process.exitCode = status ?? process.exitCode;
  if (!isExiting) {
    isExiting = true;
    process.emit("exit", Number(process.exitCode ?? 0));
  }
  native.exit(Number(process.exitCode ?? 0));
}

function nextTick(callback, ...args) {
  requireFunction(callback);
  loop.addTick(() => callback(...args));
}

function nanoseconds() {
  return Math.round(native.now() * nanosecondsInMillisecond);
}

function hrtime([seconds, rest] = [0, 0]) {
  const elapsed = nanoseconds() - seconds * nanosecondsInSecond - rest;
  return [Math.floor(elapsed / nanosecondsInSecond), elapsed % nanosecondsInSecond];
}
hrtime.bigint = () => BigInt(nanoseconds());

function memoryUsage() {
  const { peakMemory, heap } = native.resourceUsage();
  return { rss: peakMemory, heapTotal: heap, heapUsed: heap, external: 0, arrayBuffers: 0 };
}
memoryUsage.rss = () => memoryUsage().rss;

function cpuUsage(before = { user: 0, system: 0 }) {
  const { user, system } = native.resourceUsage();
  return { user: user - before.user, system: system - before.system };
}

function umask(mask = creationMask) {
  const before = creationMask;
  creationMask = typeof mask === "string" ? Number.parseInt(mask, 8) : mask;
  return before;
}

function emitWarning(warning, type = "Warning") {
  const name = typeof type === "string" ? type : (Object(type).type ?? "Warning");
  const error = warning instanceof Error ? warning : Object.assign(new Error(warning), { name });
  nextTick(() => {
    process.emit("warning", error);
    process.stderr.write(`${error}\n`);
  });
}

/** Emscripten's script asks this for the flags of `open`. */
function binding(name) {
  if (name !== "constants") {
    throw coded(Error, "ERR_NOT_AVAILABLE", `script mode has no binding ${name}`);
  }
  return { fs: require("./fs/constants.js").constants, os: require("./os.js").os.constants };
}

function getBuiltinModule(name) {
  const builtins = require("../modules/builtins.js");
  return builtins.isBuiltin(name) ? builtins.loadBuiltin(name) : undefined;
}

function variableOf(entry) {
  const [, name, value] = /^([^=]*)=?(.*)$/s.exec(entry);
  return [name, value];
}

/** @type {any} */
const process = Object.assign(new EventEmitter(), refusals("process", "dlopen kill"), {
  title: "wasm-run",
  argv: ["wasm-run", facts.script, ...facts.arguments.slice(1)],
  argv0: "wasm-run",
  execArgv: [],
  execPath: "wasm-run",
  env: Object.fromEntries(facts.environment.map(variableOf)),
  exitCode: undefined,
  pid: 1,
  ppid: 0,
  platform: "linux",
  arch: "x64",
  version: `v${nodeVersion}`,
  versions: { node: nodeVersion, backstop: facts.version },
  release: { name: "node" },
  features: {},
  config: { variables: {} },

  abort: refusal("process.abort", "throw an error or call process.exit"),
  binding,
  chdir: (folder) => require("./fs/calls.js").call("chdir", native.changeDirectory, [folder]),
  cpuUsage,
  cwd: () => native.workingDirectory(),
  emitWarning,
  exit,
  getBuiltinModule,
  getegid: () => guestId,
  geteuid: () => guestId,
  getgid: () => guestId,
  getuid: () => guestId,
  hrtime,
  memoryUsage,
  nextTick,
  umask,
  uptime: () => native.now() / millisecondsInSecond,
});
Object.defineProperty(process, Symbol.toStringTag, { value: "process", configurable: true });

defineLazily(process, {
  stdin: () => require("./stdin.js").makeStandardInput(),
  stdout: () => new (require("./stdio.js").OutputStream)(1),
  stderr: () => new (require("./stdio.js").OutputStream)(2),
});

module.exports = process;
