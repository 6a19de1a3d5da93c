// A WASI guest's descriptors, and the calls on them. Each stands for one of the script's.
"use strict";

const { joinBytes } = require("../../core/bytes.js");
const { currentPosition } = require("../../core/output.js");
const { Date } = require("../../core/real_date.js");
const native = require("../../native.js");
const { operations: fs } = require("../fs/operations.js");
const { fail, fileTypeOf, millisecondsOf, nanosecondsOf } = require("./abi.js");

/**
 * @typedef {object} Descriptor
 * @property {number} fd The script's.
 * @property {string} [path] Only for one that the guest owns.
 * @property {string} [preopenedAs]
 * @property {number} [position] Only if it can seek, which the script's descriptors cannot.
 * @property {number} [flags]
 */

const appendFlag = 1;
const allRights = (1n << 30n) - 1n;
/** The C library takes a device that has neither for a terminal. */
const seekAndTellRights = (1n << 2n) | (1n << 5n);
const timeFlags = { access: 1, accessNow: 2, modification: 4, modificationNow: 8 };
const flagsShift = 16;

class Descriptors {
  /** @type {Map<number, Descriptor>} */
  #open = new Map();

  /** @param {Descriptor} descriptor */
  add(descriptor) {
    let number = 0;
    while (this.#open.has(number)) {
      number += 1;
    }
    this.#open.set(number, descriptor);
    return number;
  }

  get(number) {
    return this.#open.get(number) ?? fail("EBADF");
  }

  close(number) {
    const { fd, path } = this.get(number);
    this.#open.delete(number);
    if (path !== undefined) {
      fs.close(fd);
    }
  }

  renumber(from, to) {
    const descriptor = this.get(from);
    if (from !== to) {
      this.close(to);
      this.#open.delete(from);
      this.#open.set(to, descriptor);
    }
  }
}

/** @param {InstanceType<typeof import("./abi.js").GuestMemory>} memory */
function writeStatus(memory, address, status) {
  const times = [status.atimeMs, status.mtimeMs, status.ctimeMs].map(nanosecondsOf);
  const { dev, ino, mode, nlink, size } = status;
  memory.setLongs(address, dev, ino, fileTypeOf(mode), nlink, size, ...times);
}

/** The two times for `utimes`. */
function timesOf(status, access, modification, flags) {
  const choose = (given, isGiven, isNow, before) => {
    if (flags & isNow) {
      return new Date();
    }
    return flags & isGiven ? new Date(millisecondsOf(given)) : before;
  };
  return [
    choose(access, timeFlags.access, timeFlags.accessNow, status.atime),
    choose(modification, timeFlags.modification, timeFlags.modificationNow, status.mtime),
  ];
}

function direntOf(folder, name, index) {
  const { ino, mode } = fs.lstat(`${folder}/${name}`);
  const text = new Uint8Array(native.encode(name, "utf8"));
  const cookieAndInode = BigUint64Array.from([index + 1, ino], BigInt);
  const sizeAndType = Uint32Array.of(text.length, fileTypeOf(mode));
  return joinBytes([
    new Uint8Array(cookieAndInode.buffer),
    new Uint8Array(sizeAndType.buffer),
    text,
  ]);
}

/**
 * @param {Descriptors} descriptors
 * @param {InstanceType<typeof import("./abi.js").GuestMemory>} memory
 */
function descriptorCalls(descriptors, memory) {
  const fdOf = (number) => descriptors.get(number).fd;

  function transfer(move, fd, buffers, position) {
    let total = 0;
    for (const buffer of buffers) {
      const size = move(fd, buffer, position === undefined ? currentPosition : position + total);
      total += size;
      if (size < buffer.length) {
        break;
      }
    }
    return total;
  }

  const inOrder = (move) => (number, vectors, count, result) => {
    const descriptor = descriptors.get(number);
    if (
      move === native.write &&
      descriptor.flags & appendFlag &&
      descriptor.position !== undefined
    ) {
      descriptor.position = fs.fstat(descriptor.fd).size;
    }
    const total = transfer(
      move,
      descriptor.fd,
      memory.buffers(vectors, count),
      descriptor.position,
    );
    if (descriptor.position !== undefined) {
      descriptor.position += total;
    }
    memory.setWords(result, total);
  };

  const atOffset = (move) => (number, vectors, count, offset, result) => {
    const position = offset < 0 ? fail("EINVAL") : Number(offset);
    memory.setWords(result, transfer(move, fdOf(number), memory.buffers(vectors, count), position));
  };

  function seek(number, offset, whence, result) {
    const descriptor = descriptors.get(number);
    const bases = [0, descriptor.position ?? fail("ESPIPE"), fs.fstat(descriptor.fd).size];
    const position = bases[whence] + Number(offset);
    descriptor.position = position >= 0 ? position : fail("EINVAL");
    memory.setLongs(result, position);
  }

  function preopenedName(number) {
    return new Uint8Array(
      native.encode(descriptors.get(number).preopenedAs ?? fail("EBADF"), "utf8"),
    );
  }

  return {
    fd_advise: (number) => void fdOf(number),
    fd_close: (number) => descriptors.close(number),
    fd_datasync: (number) => fs.fsync(fdOf(number)),
    fd_sync: (number) => fs.fsync(fdOf(number)),
    fd_renumber: (from, to) => descriptors.renumber(from, to),
    fd_read: inOrder(native.read),
    fd_write: inOrder(native.write),
    fd_pread: atOffset(native.read),
    fd_pwrite: atOffset(native.write),
    fd_seek: seek,
    fd_tell: (number, result) => seek(number, 0, 1, result),
    fd_filestat_get: (number, result) => writeStatus(memory, result, fs.fstat(fdOf(number))),
    fd_filestat_set_size: (number, size) => fs.ftruncate(fdOf(number), Number(size)),
    fd_prestat_get: (number, result) => memory.setWords(result, 0, preopenedName(number).length),

    fd_prestat_dir_name(number, address, size) {
      memory.bytes(address, size).set(preopenedName(number).subarray(0, size));
    },

    fd_allocate(number, offset, size) {
      fs.ftruncate(fdOf(number), Math.max(fs.fstat(fdOf(number)).size, Number(offset + size)));
    },

    fd_fdstat_get(number, result) {
      const { fd, flags = 0, position } = descriptors.get(number);
      const rights = position === undefined ? allRights & ~seekAndTellRights : allRights;
      memory.setLongs(
        result,
        fileTypeOf(fs.fstat(fd).mode) | (flags << flagsShift),
        rights,
        allRights,
      );
    },

    fd_fdstat_set_flags(number, flags) {
      descriptors.get(number).flags = flags;
    },

    fd_filestat_set_times(number, ...times) {
      fs.futimes(fdOf(number), ...timesOf(fs.fstat(fdOf(number)), times[0], times[1], times[2]));
    },

    fd_readdir(number, address, size, cookie, result) {
      const folder = descriptors.get(number).path ?? fail("ENOTDIR");
      const names = fs.readdir(folder);
      const target = memory.bytes(address, size);
      let used = 0;
      for (let index = Number(cookie); index < names.length && used < target.length; index += 1) {
        const part = direntOf(folder, names[index], index).subarray(0, target.length - used);
        target.set(part, used);
        used += part.length;
      }
      memory.setWords(result, used);
    },
  };
}

module.exports = { Descriptors, descriptorCalls, timesOf, writeStatus };
