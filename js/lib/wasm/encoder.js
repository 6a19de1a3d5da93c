// Writes the small modules that this library needs, in the binary format. Code is nested arrays of
// bytes.
"use strict";

const native = require("../native.js");

const header = [0x00, 0x61, 0x73, 0x6d, 0x01, 0x00, 0x00, 0x00];
const sections = { custom: 0, type: 1, import: 2, function: 3, table: 4, export: 7, code: 10 };
const kinds = { function: 0, table: 1, tag: 4 };
const functionNames = 1;

const types = {
  i32: 0x7f,
  i64: 0x7e,
  f32: 0x7d,
  f64: 0x7c,
  i16: 0x77,
  funcref: 0x70,
  externref: 0x6f,
  exnref: 0x69,
  nullableRef: 0x63,
  func: 0x60,
  array: 0x5e,
  none: 0x40,
};

const op = {
  unreachable: 0x00,
  block: 0x02,
  if: 0x04,
  throw: 0x08,
  throwRef: 0x0a,
  end: 0x0b,
  brIf: 0x0d,
  return: 0x0f,
  call: 0x10,
  callIndirect: 0x11,
  returnCall: 0x12,
  returnCallIndirect: 0x13,
  tryTable: 0x1f,
  localGet: 0x20,
  localSet: 0x21,
  tableGet: 0x25,
  i32Const: 0x41,
  i64Const: 0x42,
  f32Const: 0x43,
  f64Const: 0x44,
  i32Eqz: 0x45,
  refNull: 0xd0,
  refIsNull: 0xd1,
  arrayGetU: [0xfb, 0x0d],
  arraySet: [0xfb, 0x0e],
  arrayLen: [0xfb, 0x0f],
  refTest: [0xfb, 0x14],
};

const clauses = { catch: 0x00, catchAllRef: 0x03 };

/** LEB128. */
function unsigned(value) {
  const limit = 0x80;
  return value < limit ? [value] : [limit | value % limit, ...unsigned(Math.floor(value / limit))];
}

function vector(items) {
  return [unsigned(items.length), items];
}

function sized(bytes) {
  return vector(bytes.flat(Infinity));
}

function name(text) {
  return vector([...new Uint8Array(native.encode(text, "utf8"))]);
}

/** Each type is its name, or its bytes. */
function functionType(params, results) {
  const list = (names) => vector(names.map((each) => types[each] ?? each));
  return [types.func, list(params), list(results)];
}

function tableType(size) {
  const hasNoMaximum = 0;
  return [types.funcref, hasNoMaximum, unsigned(size)];
}

function tagType(index) {
  const isException = 0;
  return [isException, unsigned(index)];
}

function getLocals(first, end) {
  return Array.from({ length: end - first }, (_, index) => [op.localGet, unsigned(first + index)]);
}

/**
 * Every function is exported by its name, and the table as "table".
 * @param {object} parts
 * @param {any[]} parts.definitions The types.
 * @param {any[][]} [parts.imports] Each is a kind and the bytes of its type.
 * @param {number} [parts.tableSize]
 * @param {{name: string, type: number, locals?: string[], code: any[]}[]} parts.functions
 * @param {unknown[]} [values] Of the imports.
 */
function instantiate({ definitions, imports = [], tableSize, functions }, values = []) {
  const first = imports.filter(([kind]) => kind === "function").length;
  const tables = tableSize === undefined ? [] : [tableType(tableSize)];
  const section = (id, items) => [sections[id], sized(vector(items))];
  const exportOf = (each, index) => [name(each.name), kinds.function, unsigned(first + index)];
  const nameOf = (each, index) => [unsigned(first + index), name(each.name)];
  const bodyOf = ({ locals = [], code }) =>
    sized([vector(locals.map((type) => [1, types[type]])), code, op.end]);
  const importOf = ([kind, type]) => [name(""), name(""), kinds[kind], type];
  const bytes = [
    header,
    section("type", definitions),
    section("import", imports.map(importOf)),
    section(
      "function",
      functions.map((each) => unsigned(each.type)),
    ),
    section("table", tables),
    section("export", [
      ...functions.map(exportOf),
      ...tables.map(() => [name("table"), kinds.table, 0]),
    ]),
    section("code", functions.map(bodyOf)),
    [sections.custom, sized([name("name"), functionNames, sized(vector(functions.map(nameOf)))])],
  ];
  return native.instantiate(native.compile(Uint8Array.from(bytes.flat(Infinity))), values);
}

/** `i32.const` of a number that is not negative. */
function constant(value) {
  const signBit = 0x40;
  const more = 0x80;
  const digits = unsigned(value);
  const last = digits.pop();
  return [op.i32Const, digits, last & signBit ? [last | more, 0] : last];
}

/** The instruction that gives a zero of a number type. */
function zeroOf(type) {
  const zeros = (count) => new Array(count).fill(0);
  const constants = {
    i32: [op.i32Const, 0],
    i64: [op.i64Const, 0],
    f32: [op.f32Const, zeros(Float32Array.BYTES_PER_ELEMENT)],
    f64: [op.f64Const, zeros(Float64Array.BYTES_PER_ELEMENT)],
  };
  return constants[type];
}

module.exports = {
  clauses,
  constant,
  functionType,
  getLocals,
  instantiate,
  op,
  tableType,
  tagType,
  types,
  unsigned,
  vector,
  zeroOf,
};
