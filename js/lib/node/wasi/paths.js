// The calls of WASI that take a path. As in Node, a symbolic link can lead out of a preopened
// directory; the script's own grants are what confines the guest.
"use strict";

const native = require("../../native.js");
const { constants } = require("../fs/constants.js");
const { operations: fs } = require("../fs/operations.js");
const paths = require("../path.js");
const { fail } = require("./abi.js");
const { timesOf, writeStatus } = require("./descriptors.js");

const { O_CREAT, O_DIRECTORY, O_EXCL, O_NOFOLLOW, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY } = constants;
/** By their bits in `oflags`. */
const openFlags = [O_CREAT, O_DIRECTORY, O_EXCL, O_TRUNC];
const followFlag = 1;
const readRight = 1n << 1n;
const writeRight = 1n << 6n;

function flagsOf(lookup, oflags, rights) {
  const flags = openFlags.reduce((all, flag, bit) => (oflags & (1 << bit) ? all | flag : all), 0);
  const writing = rights & readRight ? O_RDWR : O_WRONLY;
  const access = rights & writeRight && !(flags & O_DIRECTORY) ? writing : O_RDONLY;
  return flags | access | (lookup & followFlag ? 0 : O_NOFOLLOW);
}

/**
 * @param {InstanceType<typeof import("./descriptors.js").Descriptors>} descriptors
 * @param {InstanceType<typeof import("./abi.js").GuestMemory>} memory
 */
function pathCalls(descriptors, memory) {
  function pathAt(number, address, size) {
    const folder = descriptors.get(number).path ?? fail("ENOTDIR");
    const name = memory.text(address, size);
    const isOutside = /^(\/|\.\.(\/|$))/.test(paths.normalize(name));
    return isOutside ? fail("ENOTCAPABLE") : `${folder}/${name}`;
  }

  const statusAt = (path, lookup) => (lookup & followFlag ? fs.stat(path) : fs.lstat(path));

  return {
    path_create_directory: (at, name, size) => fs.mkdir(pathAt(at, name, size)),
    path_remove_directory: (at, name, size) => fs.rmdir(pathAt(at, name, size)),
    path_unlink_file: (at, name, size) => fs.unlink(pathAt(at, name, size)),

    path_open(at, lookup, name, size, oflags, rights, _inherited, flags, result) {
      const path = pathAt(at, name, size);
      const fd = fs.open(path, flagsOf(lookup, oflags, rights));
      const position = fs.fstat(fd).isFile() ? 0 : undefined;
      memory.setWords(result, descriptors.add({ fd, path, flags, position }));
    },

    path_filestat_get(at, lookup, name, size, result) {
      writeStatus(memory, result, statusAt(pathAt(at, name, size), lookup));
    },

    path_filestat_set_times(at, lookup, name, size, access, modification, flags) {
      const path = pathAt(at, name, size);
      const times = timesOf(statusAt(path, lookup), access, modification, flags);
      (lookup & followFlag ? fs.utimes : fs.lutimes)(path, ...times);
    },

    path_link(at, _lookup, name, size, newAt, newName, newSize) {
      fs.link(pathAt(at, name, size), pathAt(newAt, newName, newSize));
    },

    path_rename(at, name, size, newAt, newName, newSize) {
      fs.rename(pathAt(at, name, size), pathAt(newAt, newName, newSize));
    },

    path_symlink(target, targetSize, at, name, size) {
      fs.symlink(memory.text(target, targetSize), pathAt(at, name, size));
    },

    path_readlink(at, name, size, address, room, result) {
      const target = fs.readlink(pathAt(at, name, size));
      memory.setWords(result, native.encodeInto(target, memory.bytes(address, room)));
    },
  };
}

module.exports = { pathCalls };
