// `os` and `navigator`. Of the host they tell only how many processors it has.
"use strict";

const { refusals } = require("../core/errors.js");
const { locale } = require("../intl/locale.js");
const native = require("../native.js");
const process = require("./process.js");

/** What a 32-bit guest can use, for when --max-memory sets no limit. */
const mostMemory = 2 ** 32;

function processorCount() {
  return native.resourceUsage().processors;
}

function freemem() {
  return Math.min(native.resourceUsage().room, mostMemory);
}

function homedir() {
  return process.env.HOME ?? "/";
}

function describeProcessor() {
  return { model: "unknown", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } };
}

const signals = { SIGHUP: 1, SIGINT: 2, SIGQUIT: 3, SIGABRT: 6, SIGKILL: 9, SIGTERM: 15 };

const os = {
  ...refusals("os", "getPriority loadavg setPriority"),
  EOL: "\n",
  devNull: "/dev/null",
  constants: { signals, errno: {} },
  arch: () => process.arch,
  availableParallelism: processorCount,
  cpus: () => Array.from({ length: processorCount() }, describeProcessor),
  endianness: () => "LE",
  freemem,
  homedir,
  hostname: () => "localhost",
  machine: () => "x86_64",
  networkInterfaces: () => ({}),
  platform: () => process.platform,
  release: () => process.versions.backstop,
  tmpdir: () => process.env.TMPDIR ?? "/tmp",
  totalmem: freemem,
  type: () => "Linux",
  uptime: () => process.uptime(),
  userInfo: () => ({ uid: 0, gid: 0, username: "guest", homedir: homedir(), shell: null }),
  version: () => process.versions.backstop,
};

const navigator = {
  get hardwareConcurrency() {
    return processorCount();
  },
  language: locale,
  languages: [locale],
  platform: "Linux x86_64",
  userAgent: `Node.js/${Number.parseInt(process.versions.node)}`,
};

module.exports = { navigator, os };
