// `fs/promises`.
"use strict";

const { refusals } = require("../../core/errors.js");
const { promises: timers } = require("../timers.js");
const { constants } = require("./constants.js");
const { bufferIn, operations } = require("./operations.js");

/** The methods of a FileHandle that only pass on its descriptor, and the operation of each. */
const handleMethods = {
  appendFile: "appendFile",
  chmod: "fchmod",
  chown: "fchown",
  datasync: "fdatasync",
  readFile: "readFile",
  stat: "fstat",
  sync: "fsync",
  truncate: "ftruncate",
  utimes: "futimes",
  writeFile: "writeFile",
};
const descriptorOperations = /^(f.*|close|readv?|writev?)$/;

/** Timers get their turn, as they would while Node waits for a file. */
async function perform(name, ...args) {
  try {
    return operations[name](...args);
  } finally {
    await timers.setImmediate();
  }
}

class FileHandle {
  constructor(fd) {
    this.fd = fd;
  }

  async read(first, ...rest) {
    const isBuffer = ArrayBuffer.isView(first);
    const buffer = isBuffer ? first : bufferIn(first);
    const bytesRead = await perform("read", this.fd, buffer, ...(isBuffer ? rest : [first]));
    return { bytesRead, buffer };
  }

  async write(buffer, ...rest) {
    return { bytesWritten: await perform("write", this.fd, buffer, ...rest), buffer };
  }

  createReadStream(options) {
    return new (require("./streams.js").ReadStream)(undefined, { ...options, fd: this });
  }

  createWriteStream(options) {
    return new (require("./streams.js").WriteStream)(undefined, { ...options, fd: this });
  }

  readLines(options) {
    return require("../readline.js").createInterface({ input: this.createReadStream(options) });
  }

  async close() {
    const { fd } = this;
    this.fd = -1;
    if (fd >= 0) {
      await perform("close", fd);
    }
  }

  static {
    for (const [method, name] of Object.entries(handleMethods)) {
      this.prototype[method] = /** @this {FileHandle} */ function (...args) {
        return perform(name, this.fd, ...args);
      };
    }
  }
}

const promises = { ...refusals("fs.promises", "watch"), constants };
for (const name of Object.keys(operations).filter((each) => !descriptorOperations.test(each))) {
  promises[name] = (...args) => perform(name, ...args);
}
promises["open"] = async (...args) => new FileHandle(await perform("open", ...args));

module.exports = promises;
