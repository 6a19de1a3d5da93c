// `wasi`, in a new folder below the working directory.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { WASI } = require("node:wasi");
const { bytesOf, run } = require("./check.cjs");

const folder = fs.mkdtempSync("wasi-");
const wasi = new WASI({ version: "preview1", args: ["a", "bc"], preopens: { "/in": folder } });
const program = new WebAssembly.Module(bytesOf("wasi"));
const instance = new WebAssembly.Instance(program, wasi.getImportObject());
const memory = Buffer.from(instance.exports.memory.buffer);
const calls = wasi.wasiImport;

const preopened = 3;
const errors = { badDescriptor: 8, noEntry: 44, notCapable: 76 };
const [result, vector, name, otherName, data] = [0, 100, 200, 300, 400];
const createFlag = 1;
/** To read, seek, tell, write and get the status. */
const rights = 0b10_0000_0000_0000_0110_0110n;

const put = (text, address = name) => [address, memory.write(text, address)];
const word = () => memory.readUInt32LE(result);
const open = (path, flags) =>
  calls.path_open(preopened, 1, ...put(path), flags, rights, 0n, 0, result);

function transfer(call, fd, size) {
  memory.writeUInt32LE(data, vector);
  memory.writeUInt32LE(size, vector + 4);
  assert.equal(call(fd, vector, 1, result), 0);
  return memory.toString("utf8", data, data + word());
}

run({
  exit() {
    assert.equal(wasi.start(instance), 7);
  },

  "arguments and preopened folders"() {
    calls.args_get(vector, data);
    assert.equal(memory.toString("utf8", memory.readUInt32LE(vector + 4), data + 5), "bc\0");
    calls.fd_prestat_dir_name(preopened, data, 3);
    assert.equal(memory.toString("utf8", data, data + 3), "/in");
    assert.equal(calls.fd_prestat_get(preopened + 1, result), errors.badDescriptor);
  },

  files() {
    assert.deepEqual([open("absent", 0), open("../x", 0)], [errors.noEntry, errors.notCapable]);
    assert.equal(open("first", createFlag), 0);
    const fd = word();
    transfer(calls.fd_write, fd, put("contents", data)[1]);
    calls.fd_seek(fd, -5n, 1, result);
    assert.equal(transfer(calls.fd_read, fd, 20), "tents");
    calls.fd_filestat_get(fd, result);
    assert.deepEqual([memory[result + 16], memory.readBigUInt64LE(result + 32)], [4, 8n]);
    assert.deepEqual([calls.fd_close(fd), calls.fd_close(fd)], [0, errors.badDescriptor]);
  },

  names() {
    calls.path_rename(preopened, ...put("first"), preopened, ...put("second", otherName));
    assert.equal(fs.readFileSync(`${folder}/second`, "utf8"), "contents");
    calls.fd_readdir(preopened, data, 100, 0n, result);
    assert.equal(memory.toString("utf8", data + 24, data + word()), "second");
  },

  sleeping() {
    memory.fill(0, data, data + 48).writeBigUInt64LE(42n, data);
    memory.writeBigUInt64LE(1000n, data + 24);
    assert.equal(calls.poll_oneoff(data, vector, 1, result), 0);
    assert.deepEqual([word(), memory.readBigUInt64LE(vector)], [1, 42n]);
  },
});
