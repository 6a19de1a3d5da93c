// `set` and `slice` have shortcuts for two types of bytes, and for large arrays.
const assert = require("node:assert/strict");
const { run } = require("./check.cjs");

const large = 9 << 20;
const marks = [0, 3 << 20, large - 1];

function sparse() {
  const bytes = new Uint8Array(large);
  marks.forEach((at) => (bytes[at] = 1));
  return bytes;
}

function placesOfOnes(bytes) {
  const places = [];
  for (let at = bytes.indexOf(1); at >= 0; at = bytes.indexOf(1, at + 1)) {
    places.push(at);
  }
  return places;
}

run({
  "between two types"() {
    const target = new Uint8Array(4);
    target.set(Int8Array.of(-1, 2), 1);
    assert.deepEqual([...target], [0, 255, 2, 0]);
    new Int8Array(target.buffer).set(target.subarray(0, 3), 1);
    assert.deepEqual([...target], [0, 0, 255, 2]);

    const clamped = new Uint8ClampedArray(1);
    clamped.set(Int8Array.of(-1));
    assert.equal(clamped[0], 0);
    assert.throws(() => target.set(new Int8Array(2), 3), RangeError);
    assert.throws(() => target.set(new Int8Array(2), -1), RangeError);
  },

  "between two widths that overlap"() {
    const narrow = Int8Array.of(1, -2, 3, 0, 0, 0, 0, 0);
    const wide = new Int16Array(narrow.buffer);
    wide.set(narrow.subarray(0, 4));
    assert.deepEqual([...wide], [1, -2, 3, 0]);
    narrow.set(wide.subarray(0, 3), 3);
    assert.deepEqual([...narrow.subarray(3, 6)], [1, -2, 3]);
    assert.throws(() => wide.set(narrow.subarray(0, 3), 2), RangeError);
    assert.throws(() => new BigInt64Array(narrow.buffer).set(narrow.subarray(0, 1)), TypeError);
  },

  "a negative byte is found from the end"() {
    const bytes = Int8Array.of(-1, 0, -1, 0);
    assert.deepEqual([bytes.lastIndexOf(-1), bytes.lastIndexOf(-1, 1)], [2, 0]);
    assert.equal(bytes.lastIndexOf(255), -1);
  },

  "from a buffer that has grown"() {
    const source = new Int8Array(new ArrayBuffer(1, { maxByteLength: 3 }));
    source.buffer.resize(3);
    const target = new Uint8Array(3);
    target.set(source.fill(-2));
    assert.deepEqual([...target], [254, 254, 254]);
  },

  "a large copy clears what was there"() {
    const target = new Uint8Array(new WebAssembly.Memory({ initial: 160 }).buffer);
    const outside = [4, large + 5];
    [...outside, 6, 6 << 20, large + 3].forEach((at) => (target[at] = 1));
    target.set(sparse(), 5);
    assert.deepEqual(placesOfOnes(target), [outside[0], ...marks.map((at) => at + 5), outside[1]]);
  },

  "a large copy onto itself"() {
    const bytes = sparse();
    bytes.set(bytes.subarray(0, large - 7), 7);
    assert.deepEqual(placesOfOnes(bytes), [0, 7, (3 << 20) + 7]);
  },

  "a large slice"() {
    const bytes = sparse();
    const copy = bytes.slice();
    bytes.fill(0);
    assert.deepEqual(placesOfOnes(copy), marks);
    assert.deepEqual(placesOfOnes(new Uint8Array(copy.buffer.transfer(large + 1))), marks);

    class Special extends Uint8Array {}
    assert(new Special(large).slice() instanceof Special);
    assert(new Int8Array(large).slice() instanceof Int8Array);
  },
});
