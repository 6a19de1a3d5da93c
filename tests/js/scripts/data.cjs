// Text, bytes, URLs and the like.
const assert = require("node:assert/strict");
const crypto = require("node:crypto");
const readline = require("node:readline");
const { PassThrough } = require("node:stream");
const url = require("node:url");
const util = require("node:util");
const vm = require("node:vm");
const zlib = require("node:zlib");
const { run } = require("./check.cjs");

const text = "aé€😀";

run({
  buffers() {
    const expected = {
      hex: "61c3a9e282acf09f9880",
      base64: "YcOp4oKs8J+YgA==",
      base64url: "YcOp4oKs8J-YgA",
    };
    for (const [encoding, encoded] of Object.entries(expected)) {
      assert.equal(Buffer.from(text).toString(encoding), encoded);
      assert.equal(Buffer.from(encoded, encoding).toString(), text);
    }
    assert.equal(Buffer.from(text, "utf16le").toString("ucs2"), text);
    assert.equal(Buffer.from("\ud800").toString("hex"), "efbfbd");
    assert.equal(Buffer.from([0x61, 0xe9]).toString("latin1", 1), "é");
    assert.equal(Buffer.alloc(5).write(text, 1), 3);
    assert.equal(Buffer.byteLength(text), 10);
    assert.equal(Buffer.alloc(8, 0xff).readBigUint64LE(), 2n ** 64n - 1n);
    assert.equal(Buffer.from("abc").slice(1, Infinity).toString(), "bc");
    assert.equal(atob(btoa("é")), "é");
    assert.throws(() => Buffer.from("a", "klingon"), { code: "ERR_UNKNOWN_ENCODING" });
  },

  "digits that must be well formed"() {
    const bytes = Uint8Array.of(0xfb, 0xff);
    const forUrls = { alphabet: "base64url" };
    assert.deepEqual(
      [bytes.toBase64(), bytes.toBase64(forUrls), bytes.toHex()],
      ["+/8=", "-_8=", "fbff"],
    );
    assert.equal(bytes.toBase64({ omitPadding: true }), "+/8");
    assert.deepEqual(Uint8Array.fromBase64("-_8", forUrls), bytes);
    assert.deepEqual(Uint8Array.fromHex("FBff"), bytes);
    for (const digits of ["+/8=", "+/8", " +/\n8= "]) {
      assert.deepEqual(Uint8Array.fromBase64(digits), bytes);
      assert.equal(atob(digits), "\xfb\xff");
    }
    for (const digits of ["-_8=", "+/8==", "A", "A=A="]) {
      assert.throws(() => Uint8Array.fromBase64(digits), SyntaxError);
      assert.throws(() => atob(digits), { name: "InvalidCharacterError" });
    }
    assert.throws(() => Uint8Array.fromHex("fbf"), SyntaxError);
    assert.throws(() => Uint8Array.fromHex("fx"), SyntaxError);
  },

  "bytes of either sign"() {
    const unsigned = new Uint8Array(4);
    unsigned.set(Int8Array.of(9, -1, -128).subarray(1), 1);
    assert.deepEqual([...unsigned], [0, 255, 128, 0]);
    new Int8Array(unsigned.buffer).set(unsigned.subarray(0, 3), 1);
    assert.deepEqual([...unsigned], [0, 0, 255, 128]);
    assert.throws(() => unsigned.set(new Int8Array(5)), RangeError);
  },

  "an iterator's helper can be left early"() {
    const [first] = [1, 2].values().map((number) => 3 * number);
    assert.equal(first, 3);
    assert.equal(new Set([1, 2, 3]).values().drop(1).find(Boolean), 2);
  },

  decoding() {
    for (const encoding of ["utf-8", "utf-16le"]) {
      const decoder = new TextDecoder(encoding);
      const bytes = [...Buffer.from(`\ufeff${text}`, encoding)];
      const parts = bytes.map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true }));
      assert.equal(parts.join("") + decoder.decode(), text);
    }
    assert.equal(new TextDecoder("utf-16le").decode(Uint8Array.of(0, 0xd8, 0)), "\ufffd");
    const damaged = Uint8Array.of(0x61, 0xe2, 0x82, 0x62);
    assert.equal(new TextDecoder().decode(damaged), "a\ufffdb");
    assert.throws(() => new TextDecoder("utf-8", { fatal: true }).decode(damaged), TypeError);
    assert.deepEqual(new TextEncoder().encodeInto(text, new Uint8Array(5)), {
      read: 2,
      written: 3,
    });
  },

  urls() {
    assert.equal(new URL("../a b?c#d", "file:///x/y/z").href, "file:///x/a%20b?c#d");
    assert.equal(new URL("https://bücher.example/").host, "xn--bcher-kva.example");
    assert.equal(url.fileURLToPath(url.pathToFileURL("/a b/#é%?")), "/a b/#é%?");
    assert.throws(() => url.fileURLToPath("https://example.org/"), TypeError);
  },

  formatting() {
    assert.equal(
      util.format("%s=%d", "a", 1, [2n], new Map([[1, {}]])),
      "a=1 [ 2n ] Map(1) { 1 => {} }",
    );
    assert.equal(util.inspect(Promise.resolve([1])), "Promise { [ 1 ] }");
    assert.equal(util.inspect(Buffer.from("ab")), "<Buffer 61 62>");
    const error = Object.assign(new RangeError("wide"), { code: 7 });
    assert.match(util.inspect(error), /^RangeError: wide\n {4}at .*data\.cjs.*code: 7/s);
  },

  async digests() {
    const expected = "a9993e364706816aba3e25717850c26c9cd0d89d";
    assert.equal(crypto.createHash("sha1").update("a").update("bc").digest("hex"), expected);
    const digest = await globalThis.crypto.subtle.digest("SHA-1", Buffer.from("abc"));
    assert.equal(Buffer.from(digest).toString("hex"), expected);
    assert.notDeepEqual(crypto.randomBytes(16), crypto.randomBytes(16));
    assert.match(
      crypto.randomUUID(),
      /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/,
    );
  },

  async compression() {
    const packed = await util.promisify(zlib.gzip)(text.repeat(100000));
    assert.equal(zlib.unzipSync(packed).toString(), text.repeat(100000));
    assert.throws(() => zlib.gunzipSync(packed.subarray(0, 50)), /unexpected end/);
  },

  async blobs() {
    assert.equal(await new Blob(["a", Uint8Array.of(98), new Blob(["c"])]).slice(1).text(), "bc");
  },

  async "streams and responses"() {
    const packed = new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"));
    const response = new Response(packed.pipeThrough(new DecompressionStream("gzip")));
    assert.equal(await response.clone().text(), text);
    const pieces = await Array.fromAsync(response.body.pipeThrough(new TextDecoderStream()));
    assert.equal(pieces.join(""), text);
    assert.deepEqual(await (await fetch("data:application/json,%5B1%5D")).json(), [1]);
  },

  cloning() {
    const bytes = Uint16Array.of(1, 2, 3);
    const value = { list: [undefined, -0, NaN, 1n], map: new Map([[/a/g, new Date(5)]]), bytes };
    Object.assign(value, { self: value, part: bytes.subarray(1), error: new TypeError("t") });
    const copy = structuredClone(value);
    assert.deepEqual(copy, value);
    assert(copy.self === copy && copy.part.buffer === copy.bytes.buffer);
    structuredClone(bytes, { transfer: [bytes.buffer] });
    assert.equal(bytes.length, 0);
    assert.throws(() => structuredClone(() => {}), { name: "DataCloneError" });
  },

  "cloning an error"() {
    const cause = { inner: new RangeError("r", { cause: 0 }) };
    cause.outer = new Error("e", { cause });
    const copy = structuredClone(cause.outer);
    assert(copy.cause.outer === copy && copy.cause.inner instanceof RangeError);
    assert.deepEqual([copy.cause.inner.cause, Object.keys(copy)], [0, []]);
    assert(!("cause" in structuredClone(new Error("e"))));
    for (const name of ["AggregateError", "constructor"]) {
      assert.equal(structuredClone(Object.assign(new Error("e"), { name })).constructor, Error);
    }
  },

  async "cloning what has hidden contents"() {
    const file = new File(["b"], "b.txt", { lastModified: 5 });
    const copy = structuredClone({ blob: new Blob(["a"], { type: "x/y" }), file, box: Object(1n) });
    assert.deepEqual([await copy.blob.text(), copy.blob.type], ["a", "x/y"]);
    assert.deepEqual(
      [await copy.file.text(), copy.file.name, copy.file.lastModified],
      ["b", "b.txt", 5],
    );
    assert.equal(copy.box.valueOf(), 1n);
  },

  "a command's arguments"() {
    const options = { output: { type: "string", short: "o" } };
    const parsed = util.parseArgs({ args: ["-o", "a b", "c"], options, allowPositionals: true });
    assert.deepEqual([parsed.values.output, parsed.positionals], ["a b", ["c"]]);
    assert.throws(() => util.parseArgs({ args: ["-x"] }), {
      code: "ERR_PARSE_ARGS_UNKNOWN_OPTION",
    });
  },

  "escape sequences"() {
    const styled = util.styleText(["bold", "red"], "a", { validateStream: false });
    assert.equal(styled, "\x1b[1m\x1b[31ma\x1b[39m\x1b[22m");
    const stream = new PassThrough();
    assert.equal(util.styleText("red", "a", { stream }), "a");
    readline.cursorTo(stream, 2);
    readline.moveCursor(stream, -1, 2);
    readline.clearLine(stream, 0);
    assert.equal(`${stream.setEncoding("utf8").read()}`, "\x1b[3G\x1b[1D\x1b[2B\x1b[2K");
  },

  assertions() {
    assert.throws(() => assert.deepEqual({ a: [1] }, { a: ["1"] }), assert.AssertionError);
    assert.throws(() => assert.deepEqual(new Set([1]), new Set([2])), assert.AssertionError);
    assert.throws(() => assert.throws(() => {}), assert.AssertionError);
    assert.throws(() => assert.throws(assert.fail, RangeError));
  },

  evaluating() {
    assert.equal(vm.runInThisContext("typeof require"), "undefined");
  },
});
