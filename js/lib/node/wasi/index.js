// `wasi`. It is written on the script's own `fs`, and not on the host in wasi/, so that its guest
// sees the script's files and the script can wrap each call.
"use strict";

const { coded } = require("../../core/errors.js");
const native = require("../../native.js");
const { constants } = require("../fs/constants.js");
const { operations: fs } = require("../fs/operations.js");
const process = require("../process.js");
const { GuestMemory, errorNumberOf, fail, wordSize } = require("./abi.js");
const { clockCalls } = require("./clocks.js");
const { Descriptors, descriptorCalls } = require("./descriptors.js");
const { pathCalls } = require("./paths.js");

const unsupported = "fd_fdstat_set_rights proc_raise sock_accept sock_recv sock_send sock_shutdown";

class ProcessExit {
  constructor(status) {
    this.status = status;
  }
}

/** @param {InstanceType<typeof GuestMemory>} memory */
function listCalls(memory, prefix, texts) {
  const entries = texts.map((text) => new Uint8Array(native.encode(`${text}\0`, "utf8")));
  return {
    [`${prefix}_sizes_get`](count, size) {
      memory.setWords(count, entries.length);
      memory.setWords(
        size,
        entries.reduce((total, entry) => total + entry.length, 0),
      );
    },
    [`${prefix}_get`](pointers, start) {
      let address = start;
      entries.forEach((entry, index) => {
        memory.setWords(pointers + index * wordSize, address);
        memory.bytes(address, entry.length).set(entry);
        address += entry.length;
      });
    },
  };
}

function withErrorNumber(call) {
  return (...args) => {
    try {
      call(...args);
      return 0;
    } catch (error) {
      const number = errorNumberOf(error);
      if (number === undefined) {
        throw error;
      }
      return number;
    }
  };
}

function openDescriptors({ stdin = 0, stdout = 1, stderr = 2, preopens = {} }) {
  const descriptors = new Descriptors();
  [stdin, stdout, stderr].forEach((fd) => descriptors.add({ fd }));
  for (const [preopenedAs, folder] of Object.entries(preopens)) {
    const path = fs.realpath(folder);
    descriptors.add({ fd: fs.open(path, constants.O_DIRECTORY), path, preopenedAs });
  }
  return descriptors;
}

class WASI {
  #memory;

  constructor(options = {}) {
    const { version = "preview1", args = [], env = {}, returnOnExit = true } = options;
    if (version !== "preview1") {
      throw coded(TypeError, "ERR_INVALID_ARG_VALUE", `script mode has no WASI '${version}'`);
    }
    const descriptors = openDescriptors(options);
    const memory = new GuestMemory(() => this.#requireMemory());
    const calls = {
      ...Object.fromEntries(unsupported.split(" ").map((name) => [name, () => fail("ENOSYS")])),
      ...listCalls(memory, "args", args),
      ...listCalls(
        memory,
        "environ",
        Object.entries(env).map((entry) => entry.join("=")),
      ),
      ...clockCalls(memory),
      ...descriptorCalls(descriptors, memory),
      ...pathCalls(descriptors, memory),
      random_get: (address, size) => native.fillRandom(memory.bytes(address, size)),
      sched_yield() {},
      proc_exit(status) {
        throw returnOnExit ? new ProcessExit(status) : process.exit(status);
      },
    };
    const entries = Object.entries(calls).map(([name, call]) => [name, withErrorNumber(call)]);
    this.wasiImport = Object.fromEntries(entries);
  }

  #requireMemory() {
    if (!this.#memory) {
      throw new Error("wasi.start() has not been called");
    }
    return this.#memory;
  }

  getImportObject() {
    return { wasi_snapshot_preview1: this.wasiImport };
  }

  finalizeBindings(instance, { memory = instance.exports.memory } = {}) {
    if (native.kindOf(memory) !== "memory") {
      throw coded(TypeError, "ERR_INVALID_ARG_TYPE", 'The instance must export its "memory"');
    }
    this.#memory = memory;
  }

  initialize(instance) {
    this.finalizeBindings(instance);
    instance.exports._initialize?.();
  }

  /** @returns {number} The exit status. */
  start(instance) {
    this.finalizeBindings(instance);
    try {
      instance.exports._start();
      return 0;
    } catch (thrown) {
      if (thrown instanceof ProcessExit) {
        return thrown.status;
      }
      throw thrown;
    }
  }
}

module.exports = { WASI };
