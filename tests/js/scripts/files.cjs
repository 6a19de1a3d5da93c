// `fs` in its three forms, in a new folder below the working directory.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { pipeline } = require("node:stream/promises");
const { pathToFileURL } = require("node:url");
const { promisify } = require("node:util");
const { run } = require("./check.cjs");

process.chdir(fs.mkdtempSync("files-"));

run({
  contents() {
    fs.writeFileSync("a b.txt", "één");
    fs.appendFileSync(pathToFileURL("a b.txt"), Buffer.from("!"));
    assert.equal(fs.readFileSync("a b.txt", "utf8"), "één!");
    assert.throws(() => fs.writeFileSync("a b.txt", "", { flag: "wx" }), { code: "EEXIST" });
    assert.throws(() => fs.readFileSync("absent"), {
      errno: -2,
      path: "absent",
      message: "ENOENT: no such file or directory, open 'absent'",
    });
  },

  descriptors() {
    const fd = fs.openSync("data", "w+");
    fs.writeSync(fd, "0123456789");
    fs.writeSync(fd, Buffer.from("-ab-"), 1, 2, 4);
    fs.ftruncateSync(fd, 8);
    const bytes = Buffer.alloc(8, ".");
    assert.equal(fs.readSync(fd, bytes, 1, 7, 3), 5);
    assert.deepEqual([bytes.toString(), fs.fstatSync(fd).size], [".3ab67..", 8]);
    fs.closeSync(fd);
    assert.throws(() => fs.closeSync(fd), { code: "EBADF" });
  },

  names() {
    fs.mkdirSync("x/y", { recursive: true });
    fs.copyFileSync("data", "x/y/first");
    fs.renameSync("x/y/first", "x/y/second");
    fs.symlinkSync("y/second", "x/link");
    fs.utimesSync("x/link", 1, new Date(2000));
    assert.deepEqual(fs.readdirSync("x", { recursive: true }).sort(), ["link", "y", "y/second"]);
    assert.equal(fs.realpathSync("x/link"), `${process.cwd()}/x/y/second`);
    assert.equal(fs.statSync("x/link").mtimeMs, 2000);
    assert(fs.statfsSync("x").blocks >= fs.statfsSync("x/link").bfree);
    assert(fs.lstatSync("x/link").isSymbolicLink());
    assert.throws(() => fs.rmdirSync("x"), { code: "ENOTEMPTY" });
    fs.rmSync("x", { recursive: true });
    assert.equal(fs.existsSync("x"), false);
  },

  async callbacks() {
    let isAnswered = false;
    fs.stat("data", () => (isAnswered = true));
    assert.equal(isAnswered, false);
    assert.equal(await promisify(fs.readFile)("data", "latin1"), "0123ab67");
    await assert.rejects(promisify(fs.unlink)("absent"), { code: "ENOENT" });
  },

  async promises() {
    const handle = await fs.promises.open("data");
    const { bytesRead, buffer } = await handle.read(Buffer.alloc(2), 0, 2, 4);
    await handle.close();
    assert.deepEqual([bytesRead, buffer.toString()], [2, "ab"]);
    await assert.rejects(fs.promises.readdir("data"), { code: "ENOTDIR" });
  },

  async "the streams of a handle"() {
    const written = await fs.promises.open("lines", "w");
    await pipeline(["a\r\n", "b"], written.createWriteStream());
    assert.equal(written.fd, -1);
    const read = await fs.promises.open("lines");
    assert.deepEqual(await Array.fromAsync(read.readLines()), ["a", "b"]);
  },

  async "an open directory"() {
    const folder = fs.mkdtempSync("open-");
    fs.writeFileSync(`${folder}/only`, "");
    const directory = await fs.promises.opendir(folder);
    assert.deepEqual(await Array.fromAsync(directory, ({ name }) => name), ["only"]);
    assert.throws(() => directory.readSync(), { code: "ERR_DIR_CLOSED" });
    const again = fs.opendirSync(folder);
    assert.deepEqual([(await again.read()).isFile(), await again.read()], [true, null]);
    await again.close();
  },

  "a file can be given to its owner"() {
    fs.chownSync("data", fs.statSync("data").uid, -1);
    assert.throws(() => fs.chownSync("absent", -1, -1), { code: "ENOENT" });
  },

  async streams() {
    const source = fs.createReadStream("data", { start: 2, end: 6, highWaterMark: 2 });
    await pipeline(source, fs.createWriteStream("copy"));
    assert.equal(fs.readFileSync("copy", "utf8"), "23ab6");
  },
});
