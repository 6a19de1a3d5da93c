// The numbers and the layouts of WASI preview 1, and a guest's memory in its terms.
"use strict";

const native = require("../../native.js");
const { constants } = require("../fs/constants.js");

/** By their numbers, without the E in front. */
const errorNames = `SUCCESS 2BIG ACCES ADDRINUSE ADDRNOTAVAIL AFNOSUPPORT AGAIN ALREADY BADF BADMSG
  BUSY CANCELED CHILD CONNABORTED CONNREFUSED CONNRESET DEADLK DESTADDRREQ DOM DQUOT EXIST FAULT FBIG
  HOSTUNREACH IDRM ILSEQ INPROGRESS INTR INVAL IO ISCONN ISDIR LOOP MFILE MLINK MSGSIZE MULTIHOP
  NAMETOOLONG NETDOWN NETRESET NETUNREACH NFILE NOBUFS NODEV NOENT NOEXEC NOLCK NOLINK NOMEM NOMSG
  NOPROTOOPT NOSPC NOSYS NOTCONN NOTDIR NOTEMPTY NOTRECOVERABLE NOTSOCK NOTSUP NOTTY NXIO OVERFLOW
  OWNERDEAD PERM PIPE PROTO PROTONOSUPPORT PROTOTYPE RANGE ROFS SPIPE SRCH STALE TIMEDOUT TXTBSY XDEV
  NOTCAPABLE`.split(/\s+/);

const { S_IFBLK, S_IFCHR, S_IFDIR, S_IFLNK, S_IFMT, S_IFREG, S_IFSOCK } = constants;
/** @type {number[]} By their numbers. The gaps are "unknown" and a socket for datagrams. */
const fileTypes = [undefined, S_IFBLK, S_IFCHR, S_IFDIR, S_IFREG, undefined, S_IFSOCK, S_IFLNK];

const nanosecondsInMillisecond = 1e6;
const wordSize = 4;

/** @returns {number | undefined} Nothing unless `error` is the failure of a system call. */
function errorNumberOf(error) {
  if (typeof error?.code !== "string") {
    return undefined;
  }
  const number = errorNames.indexOf(error.code.slice(1));
  return number < 0 ? errorNames.indexOf("IO") : number;
}

/** @returns {never} */
function fail(code) {
  throw { code };
}

function fileTypeOf(mode) {
  return Math.max(fileTypes.indexOf(mode & S_IFMT), 0);
}

function nanosecondsOf(milliseconds) {
  return BigInt(Math.round(milliseconds * nanosecondsInMillisecond));
}

function millisecondsOf(nanoseconds) {
  return Number(BigInt.asUintN(64, nanoseconds)) / nanosecondsInMillisecond;
}

/** An access out of bounds fails with EOVERFLOW, as in Node. */
class GuestMemory {
  #getMemory;

  /** @param {() => {buffer: ArrayBufferLike}} getMemory */
  constructor(getMemory) {
    this.#getMemory = getMemory;
  }

  bytes(address, size) {
    const { buffer } = this.#getMemory();
    const fits = (address >>> 0) + (size >>> 0) <= buffer.byteLength;
    return fits ? new Uint8Array(buffer, address >>> 0, size >>> 0) : fail("EOVERFLOW");
  }

  view(address, size) {
    const { buffer, byteOffset, length } = this.bytes(address, size);
    return new DataView(buffer, byteOffset, length);
  }

  text(address, size) {
    return native.decode(this.bytes(address, size), "utf8");
  }

  word(address) {
    return this.view(address, wordSize).getUint32(0, true);
  }

  setWords(address, ...values) {
    this.bytes(address, values.length * wordSize).set(
      new Uint8Array(Uint32Array.from(values).buffer),
    );
  }

  /** A smaller field that is padded to 64 bits can be written as one too. */
  setLongs(address, ...values) {
    const longs = BigUint64Array.from(values, BigInt);
    this.bytes(address, longs.byteLength).set(new Uint8Array(longs.buffer));
  }

  /** Of an array of iovecs. */
  *buffers(address, count) {
    for (let index = 0; index < count >>> 0; index += 1) {
      const entry = address + 2 * wordSize * index;
      yield this.bytes(this.word(entry), this.word(entry + wordSize));
    }
  }
}

module.exports = {
  GuestMemory,
  errorNumberOf,
  fail,
  fileTypeOf,
  millisecondsOf,
  nanosecondsOf,
  wordSize,
};
