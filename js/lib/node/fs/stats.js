// Stats and Dirent.
"use strict";

const { Date } = require("../../core/real_date.js");
const { constants } = require("./constants.js");

/** In the order of native.stat. */
const fields = "dev mode nlink uid gid rdev blksize ino size blocks atimeMs mtimeMs ctimeMs".split(
  " ",
);
const times = ["atime", "mtime", "ctime", "birthtime"];
const nanosecondsInMillisecond = 1e6;

const fileTypes = {
  isBlockDevice: constants.S_IFBLK,
  isCharacterDevice: constants.S_IFCHR,
  isDirectory: constants.S_IFDIR,
  isFIFO: constants.S_IFIFO,
  isFile: constants.S_IFREG,
  isSocket: constants.S_IFSOCK,
  isSymbolicLink: constants.S_IFLNK,
};

class Typed {
  #type;

  constructor(mode) {
    this.#type = mode & constants.S_IFMT;
  }

  static {
    for (const [name, type] of Object.entries(fileTypes)) {
      this.prototype[name] = /** @this {Typed} */ function () {
        return this.#type === type;
      };
    }
  }
}

class Stats extends Typed {
  /** @param {number[]} values */
  constructor(values, isBigInt = false) {
    super(values[fields.indexOf("mode")]);
    const convert = isBigInt ? (value) => BigInt(Math.floor(value)) : Number;
    const all = Object.fromEntries(fields.map((field, index) => [field, values[index]]));
    all.birthtimeMs = all.ctimeMs;
    for (const [field, value] of Object.entries(all)) {
      this[field] = convert(value);
    }
    for (const time of times) {
      this[time] = new Date(Math.round(all[`${time}Ms`]));
      if (isBigInt) {
        this[`${time}Ns`] = convert(all[`${time}Ms`] * nanosecondsInMillisecond);
      }
    }
  }
}

class Dirent extends Typed {
  constructor(name, mode, parentPath) {
    super(mode);
    this.name = name;
    this.parentPath = parentPath;
  }
}

module.exports = { Dirent, Stats };
