// The operations of `fs` on names, directories and attributes, in their synchronous form.
"use strict";

const { coded } = require("../../core/errors.js");
const { Date } = require("../../core/real_date.js");
const native = require("../../native.js");
const { Buffer } = require("../buffer.js");
const paths = require("../path.js");
const process = require("../process.js");
const { call, callOn, optionsOf, toPath } = require("./calls.js");
const { constants } = require("./constants.js");
const { modeOf, operations: files } = require("./files.js");
const { Dirent, Stats } = require("./stats.js");

const { dirname, join, relative } = paths;

const defaultMode = 0o777;
const privateMode = 0o700;
const millisecondsInSecond = 1000;
const notPermitted = -1;
const randomNameBytes = 3;

function encodeName(name, options) {
  return optionsOf(options).encoding === "buffer" ? Buffer.from(name) : name;
}

/** @returns {(path: any, options?: any) => any} */
function statusReader(syscall, follows) {
  return (path, options) => {
    try {
      return new Stats(call(syscall, native.stat, [path], follows), options?.bigint);
    } catch (error) {
      if (options?.throwIfNoEntry === false && ["ENOENT", "ENOTDIR"].includes(error.code)) {
        return undefined;
      }
      throw error;
    }
  };
}
const stat = statusReader("stat", true);
const lstat = statusReader("lstat", false);

/** @returns {any[]} Sorted by name, as in Node. */
function entriesOf(folder, isRecursive) {
  const entries = call("scandir", native.list, [folder])
    .sort(([first], [second]) => (first < second ? -1 : 1))
    .map(([name, mode]) => new Dirent(name, mode || lstat(join(folder, name)).mode, folder));
  const inner = isRecursive ? entries.filter((entry) => entry["isDirectory"]()) : [];
  return [...entries, ...inner.flatMap(({ name }) => entriesOf(join(folder, name), true))];
}

function readdir(path, options) {
  const { recursive, withFileTypes } = optionsOf(options);
  const folder = toPath(path);
  const entries = entriesOf(folder, recursive);
  const nameOf = ({ parentPath, name }) =>
    parentPath === folder ? name : join(relative(folder, parentPath), name);
  return withFileTypes ? entries : entries.map((entry) => encodeName(nameOf(entry), options));
}

/** @returns {string | undefined} With `recursive`, the first directory that it has made. */
function mkdir(path, options) {
  const { recursive, mode } = Object(options) === options ? options : { mode: options };
  const folder = toPath(path);
  if (recursive && native.typeAt(folder) === "directory") {
    return undefined;
  }
  const lacksParent = recursive && dirname(folder) !== folder && !native.typeAt(dirname(folder));
  const first = lacksParent ? mkdir(dirname(folder), options) : undefined;
  call("mkdir", native.makeDirectory, [folder], modeOf(mode ?? defaultMode) & ~process.umask());
  return recursive ? (first ?? folder) : undefined;
}

function mkdtemp(prefix) {
  const random = new Uint8Array(randomNameBytes);
  native.fillRandom(random);
  const folder = toPath(prefix) + native.decode(random, "hex");
  if (native.typeAt(folder)) {
    return mkdtemp(prefix);
  }
  mkdir(folder, privateMode);
  return folder;
}

function unlink(path) {
  call("unlink", native.unlink, [path]);
}

function rmdir(path, options) {
  if (options?.recursive) {
    rm(path, options);
  } else {
    call("rmdir", native.removeDirectory, [path]);
  }
}

function rm(path, { force = false, recursive = false } = {}) {
  const status = lstat(path, { throwIfNoEntry: !force });
  if (status?.isDirectory()) {
    if (!recursive) {
      throw coded(Error, "ERR_FS_EISDIR", `Path is a directory: ${toPath(path)}`);
    }
    readdir(path).forEach((name) => rm(join(toPath(path), name), { recursive }));
    rmdir(path);
  } else if (status) {
    unlink(path);
  }
}

function readlink(path, options) {
  return encodeName(call("readlink", native.readLink, [path]), options);
}

function symlink(target, path) {
  call("symlink", native.symlink, [target, path]);
}

function cp(from, to, { recursive = false } = {}) {
  const status = lstat(from);
  if (status.isSymbolicLink()) {
    symlink(readlink(from), to);
  } else if (status.isDirectory() && recursive) {
    const names = readdir(from);
    mkdir(to, { recursive });
    names.forEach((name) => cp(join(toPath(from), name), join(toPath(to), name), { recursive }));
  } else {
    files.copyFile(from, to);
  }
}

function opendir(path, options) {
  const { Dir } = require("./directory.js");
  return new Dir(toPath(path), entriesOf(toPath(path), options?.recursive));
}

/** Every file belongs to the guest, which cannot give it away. */
function ownerSetter(syscall, statusOf) {
  return (file, user, group) => {
    const { uid, gid } = statusOf(file);
    // -1, with or without its sign, leaves that one as it is.
    const isSame = (id, present) => id === present || (id | 0) === -1;
    if (!isSame(user, uid) || !isSame(group, gid)) {
      const error = coded(Error, "EPERM", `EPERM: operation not permitted, ${syscall}`);
      throw Object.assign(error, { errno: notPermitted, syscall });
    }
  };
}

function secondsOf(...times) {
  return times.map((time) => (time instanceof Date ? +time / millisecondsInSecond : Number(time)));
}

const operations = {
  access: (path, mode) => call("access", native.access, [path], mode ?? constants.F_OK),
  chmod: (path, mode) => call("chmod", native.setMode, [path], modeOf(mode)),
  chown: ownerSetter("chown", stat),
  cp,
  fchmod: (fd, mode) => callOn("fchmod", native.setMode, fd, modeOf(mode)),
  fchown: ownerSetter("fchown", files.fstat),
  futimes: (fd, read, write) => callOn("futime", native.setTimes, fd, ...secondsOf(read, write)),
  lchown: ownerSetter("lchown", lstat),
  link: (from, to) => call("link", native.link, [from, to]),
  lstat,
  lutimes: (path, read, write) =>
    call("lutime", native.setTimes, [path], ...secondsOf(read, write), false),
  mkdir,
  mkdtemp,
  opendir,
  readdir,
  readlink,
  realpath: (path, options) => encodeName(call("realpath", native.realPath, [path]), options),
  rename: (from, to) => call("rename", native.rename, [from, to]),
  rm,
  rmdir,
  stat,
  statfs: (path) => call("statfs", native.volumeStatus, [path]),
  symlink,
  unlink,
  utimes: (path, read, write) =>
    call("utime", native.setTimes, [path], ...secondsOf(read, write), true),
};

module.exports = { operations };
