// Where the libraries that stand for `buffer` and `string_decoder` differ from Node's own.
const assert = require("node:assert/strict");
const { isAscii } = require("node:buffer");
const { StringDecoder } = require("node:string_decoder");
const { run } = require("./check.cjs");

const plain = (text) => new TextEncoder().encode(text);

function written(method, value) {
  const buffer = Buffer.alloc(4);
  buffer[method](value);
  return buffer.toString("hex");
}

run({
  "any Uint8Array will do"() {
    const buffer = Buffer.from("abcabc");
    assert(buffer.equals(plain("xabcabc").subarray(1)) && !buffer.equals(plain("abc")));
    assert.deepEqual([buffer.indexOf(plain("bc")), buffer.lastIndexOf(plain("bc"))], [1, 4]);
    assert(buffer.includes(plain("ca")));
    const target = plain("....");
    assert.equal(buffer.copy(target, 1, 2), 3);
    assert.deepEqual(target, plain(".cab"));
  },

  "a decoder takes any bytes"() {
    const [decoder, bytes] = [new StringDecoder(), plain("a€")];
    assert.equal(decoder.write(bytes.subarray(0, 2)), "a");
    assert.equal(decoder.end(new DataView(bytes.buffer, 2)), "€");
    assert.equal(new StringDecoder("hex").write(bytes), "61e282ac");
  },

  "a decoder begins anew after its end"() {
    const decoder = new StringDecoder();
    assert.equal(decoder.end(plain("€").subarray(0, 1)), "\ufffd");
    assert.equal(decoder.write(plain("a")), "a");
  },

  "searches by 16-bit units"() {
    const buffer = Buffer.from("\u6100\0aa\u6100\0", "utf16le");
    assert.deepEqual([buffer.indexOf("a", "ucs2"), buffer.lastIndexOf("a", "ucs2")], [4, 6]);
    assert.equal(buffer.indexOf("b", "ucs2"), -1);
  },

  "searches at the edges"() {
    const buffer = Buffer.from("abc");
    const found = [buffer.indexOf(""), buffer.indexOf("", -1), buffer.lastIndexOf("")];
    assert.deepEqual(found, [0, 2, 3]);
    assert.equal(buffer.lastIndexOf("6263", "hex"), 1);
    assert.equal(buffer.lastIndexOf(0x61), 0);
  },

  "copies at the edges"() {
    const buffer = Buffer.from("abcd");
    assert.deepEqual([buffer.copy(buffer, 0, 4, 9), buffer.copy(buffer, 0, 1, 0)], [0, 0]);
    assert.equal(buffer.copy(buffer, 1), 3);
    assert.equal(`${buffer}`, "aabc");
    assert.throws(() => buffer.copy(buffer, 0, 5), { code: "ERR_OUT_OF_RANGE" });
    assert.throws(() => buffer.copy(buffer, -1), { code: "ERR_OUT_OF_RANGE" });
  },

  rounding() {
    assert.equal(written("writeFloatBE", 2 ** 24 + 1), "4b800000");
    assert.equal(written("writeFloatLE", 2 ** 24 + 1), "0000804b");
    assert.equal(written("writeInt8", -2.5), "fe000000");
    assert.equal(written("writeInt32BE", -2.5), "fffffffe");
  },

  "an array that has grown with its buffer"() {
    const bytes = new Uint8Array(new ArrayBuffer(1, { maxByteLength: 3 }));
    bytes.buffer.resize(3);
    assert.equal(new TextEncoder().encodeInto("abc", bytes).written, 3);
    assert.equal(new TextDecoder().decode(bytes), "abc");
  },

  "lesser functions"() {
    const buffer = Buffer.of(0, 0, 0);
    assert.equal(buffer.utf8Write("é", 1), 2);
    assert.deepEqual([buffer.hexSlice(), buffer.latin1Slice(1, 2)], ["00c3a9", "Ã"]);
    assert.deepEqual([isAscii(buffer), isAscii(plain("a"))], [false, true]);
    assert.deepEqual(Buffer.copyBytesFrom(Uint16Array.of(1, 2, 3), 1, 1), Buffer.of(2, 0));
    assert.equal(Buffer.byteLength(new SharedArrayBuffer(4)), 4);
  },
});
