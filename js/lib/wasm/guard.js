// The Wasm that stands in for an invoke_* wrapper, and the rehearsals that it is made from.
// invokes.js explains both.
"use strict";

const native = require("../native.js");
const encoder = require("./encoder.js");
const { LinkError } = require("./errors.js");
const { jumps, unthrownTag } = require("./jumps.js");
const { WebAssembly } = require("./namespace.js");

const { clauses, functionType, getLocals, op, types, unsigned, vector, zeroOf } = encoder;

/** @typedef {{call: Function, params?: string[], results?: string[], inline?: any}} Wrapper */

/** What stackSave gives in a rehearsal. */
const mark = 0x7ead0;

/**
 * A module with a function "invoke SLOT" for each wrapper, which jumps to that slot of its table.
 * @param {Wrapper[]} wrappers
 * @param {Function[]} firstCalls What the table has at first.
 */
function makeSwitchboard(wrappers, firstCalls) {
  const forward = ({ params }, name, slot, jump) => ({
    name: `${name} ${slot}`,
    type: slot,
    code: [getLocals(0, params.length), jump],
  });
  const toImport = (wrapper, slot) =>
    forward(wrapper, "first", slot, [op.returnCall, unsigned(slot)]);
  const toTable = (wrapper, slot) =>
    forward(wrapper, "invoke", slot, [
      encoder.constant(slot),
      op.returnCallIndirect,
      unsigned(slot),
      0,
    ]);
  const switchboard = encoder.instantiate(
    {
      definitions: wrappers.map(({ params, results }) => functionType(params, results)),
      imports: wrappers.map((_wrapper, slot) => ["function", unsigned(slot)]),
      tableSize: wrappers.length,
      functions: [...wrappers.map(toImport), ...wrappers.map(toTable)],
    },
    firstCalls,
  );
  for (const slot of wrappers.keys()) {
    native.setElement(switchboard.table, slot, [switchboard[`first ${slot}`]]);
  }
  return switchboard;
}

/**
 * The exports that the wrapper calls if the second of them throws `thrown`.
 * @param {Wrapper} wrapper
 */
function rehearse({ call }, args, thrown) {
  const calls = [];
  const standIn = (func, given) => {
    calls.push({ func, given });
    if (calls.length === 2) {
      throw thrown;
    }
    return mark;
  };
  try {
    native.rehearse(() => call(...args), standIn);
    return { calls, isPassedOn: false };
  } catch (escaped) {
    return { calls, isPassedOn: Object.is(escaped, thrown) };
  }
}

function unlessUnlinkable(instantiate) {
  try {
    return instantiate();
  } catch (error) {
    if (error instanceof LinkError) {
      return undefined;
    }
    throw error;
  }
}

function areSame(first, second) {
  return first.length === second.length && first.every((each, at) => Object.is(each, second[at]));
}

/**
 * @returns {Function | null | undefined} What the wrapper's `catch` calls last, or null if it passes
 *   `thrown` on. Nothing if the rehearsal has gone wrong, as it does at the end of the stack.
 */
function setThrewFor(wrapper, args, thrown) {
  const { calls, isPassedOn } = rehearse(wrapper, args, thrown);
  const [, , restore, setThrew] = calls;
  return restore && isPassedOn ? null : setThrew?.func;
}

/** A rehearsal needs a function to call, and the one in `args` may have left the table by now. */
function withPresentEntry(args, table) {
  const [index, ...rest] = args;
  const isPresent = (at) => native.getElement(table, at) !== null;
  if (!table || isPresent(index)) {
    return args;
  }
  const last = Number(native.tableLength(table)) - 1;
  let other = 0;
  while (other < last && !isPresent(other)) {
    other += 1;
  }
  return [other, ...rest];
}

/**
 * Gives a function that does the rest of the wrapper's `catch`, and says whether that has stopped
 * the exception. The wrapper goes by the class of what is thrown, so one rehearsal does for each.
 */
function makeScriptHandler(wrapper, args, table) {
  const setThrewByKind = new Map();
  return (thrown) => {
    let kind = thrown;
    if (typeof thrown === "number" && !Number.isNaN(thrown)) {
      kind = Number;
    } else if (typeof thrown === "object" && thrown !== null) {
      kind = Object.getPrototypeOf(thrown);
    }
    let setThrew = setThrewByKind.get(kind);
    if (setThrew === undefined) {
      setThrew = setThrewFor(wrapper, withPresentEntry(args, table), thrown);
      setThrewByKind.set(kind, setThrew);
    }
    setThrew?.(1, 0);
    return Boolean(setThrew);
  };
}

/** The tag of the `longjmp` that this wrapper stops. */
function findJump(wrapper, args) {
  for (const { value, tag } of [...jumps.values()].reverse()) {
    const setThrew = setThrewFor(wrapper, args, value);
    if (setThrew) {
      return { tag, setThrew };
    }
  }
  return { tag: unthrownTag, setThrew() {} };
}

// The indices in a guard's module.
const type = {
  guard: 0,
  callee: 1,
  save: 2,
  restore: 3,
  handle: 4,
  setThrew: 5,
  scriptTag: 6,
  jumpTag: 7,
  recover: 8,
};
const indexOf = { save: 0, restore: 1, handle: 2, setThrew: 3, other: 4, guard: 5, recover: 6 };
const tags = { script: 0, jump: 1 };

/**
 * With a table, `other` is the wrapper, which can also call an entry of the wrong type. Without,
 * it is the export that takes the index and makes the call.
 * @param {Wrapper} wrapper
 */
function guardCode({ params, results }, hasTable) {
  const all = getLocals(0, params.length);
  const [index, ...rest] = all;
  const sp = unsigned(params.length);
  const leaveWrongTypes = [
    [index, op.tableGet, 0, op.refTest, type.callee, op.i32Eqz],
    [op.if, types.none, all, op.returnCall, indexOf.other, op.end],
  ];
  const call = hasTable
    ? [rest, index, op.callIndirect, type.callee, 0]
    : [all, op.call, indexOf.other];
  const handlers = vector([
    [clauses.catch, tags.jump, 0],
    [clauses.catchAllRef, 1],
  ]);
  return [
    hasTable ? leaveWrongTypes : [],
    [op.call, indexOf.save, op.localSet, sp],
    [op.block, types.exnref],
    [op.block, types.none],
    [op.tryTable, types.none, handlers, call, op.return, op.end, op.unreachable],
    op.end,
    [op.refNull, types.exnref],
    op.end,
    [op.localGet, sp, op.call, indexOf.recover, results.map(zeroOf)],
  ];
}

/** The wrapper's `catch`. It takes the exception, or null for a `longjmp`, and the stack pointer. */
function recoveryCode() {
  const [exception, sp] = getLocals(0, 2);
  const rethrow = [exception, op.throwRef];
  const setThrew = [encoder.constant(1), encoder.constant(0), op.returnCall, indexOf.setThrew];
  return [
    [sp, op.call, indexOf.restore],
    [exception, op.refIsNull, op.if, types.none, setThrew, op.end],
    [op.block, types.externref],
    [op.tryTable, types.externref, vector([[clauses.catch, tags.script, 0]]), rethrow, op.end],
    op.end,
    [op.call, indexOf.handle, op.brIf, 0, rethrow],
  ];
}

/** @param {Wrapper} wrapper */
function instantiateGuard(wrapper, functions, jumpTag, table) {
  const { params, results } = wrapper;
  const letters = { i32: "i", i64: "j", f32: "f", f64: "d" };
  const name = `invoke_${[results[0], ...params.slice(1)].map((t) => letters[t] ?? "v").join("")}`;
  const parts = {
    definitions: [
      functionType(params, results),
      functionType(params.slice(1), results),
      functionType([], ["i32"]),
      functionType(["i32"], []),
      functionType(["externref"], ["i32"]),
      functionType(["i32", "i32"], []),
      functionType(["externref"], []),
      functionType([], []),
      functionType(["exnref", "i32"], []),
    ],
    imports: [
      ...[type.save, type.restore, type.handle, type.setThrew, type.guard].map((each) => [
        "function",
        each,
      ]),
      ...[type.scriptTag, type.jumpTag].map((each) => ["tag", encoder.tagType(each)]),
      ...(table ? [["table", encoder.tableType(0)]] : []),
    ],
    functions: [
      { name, type: type.guard, locals: ["i32"], code: guardCode(wrapper, Boolean(table)) },
      { name: "catch", type: type.recover, code: recoveryCode() },
    ],
  };
  const exports = encoder.instantiate(parts, [...functions, WebAssembly.JSTag, jumpTag, table]);
  return { guard: exports[name], recover: exports.catch };
}

/** @param {Function} save An export that gives the stack pointer. */
function isReadBy(save, global) {
  const before = native.getGlobal(global);
  native.setGlobal(global, mark);
  const isRead = save() === mark;
  native.setGlobal(global, before);
  return isRead && save() === before;
}

/**
 * @param {Wrapper} wrapper
 * @param {any[]} args Of a call that is about to be made.
 * @param {object[]} tables Those that the instance imports or exports.
 * @param {object} inlineJumpTag The one that the instance catches itself.
 * @returns {Function | undefined} Nothing if the wrapper does anything else than it should.
 */
function makeGuard(wrapper, args, tables, inlineJumpTag) {
  const { calls, isPassedOn } = rehearse(wrapper, args, new Error("a rehearsal"));
  const [save, callee, restore] = calls;
  if (!isPassedOn || calls.length !== 3 || !areSame(restore.given, [mark])) {
    return undefined;
  }
  const [index, ...rest] = args;
  const holdsCallee = (table) =>
    index >>> 0 < native.tableLength(table) && native.getElement(table, index) === callee.func;
  const table = areSame(callee.given, rest) ? tables.find(holdsCallee) : undefined;
  if (!table && !areSame(callee.given, args)) {
    return undefined;
  }
  const other = table ? wrapper.call : callee.func;
  const { tag, setThrew } = findJump(wrapper, args);
  const handle = makeScriptHandler(wrapper, args, table);
  const functions = [save.func, restore.func, handle, setThrew, other];
  const made = unlessUnlinkable(() => instantiateGuard(wrapper, functions, tag, table));
  const { inline } = wrapper;
  const fitsInline = made && table && table === inline?.table && tag === inlineJumpTag;
  if (fitsInline && isReadBy(save.func, inline.stackPointer)) {
    native.setGlobal(inline.recovery, made.recover);
  }
  return made?.guard;
}

/** @param {Wrapper} wanted */
function hasTypeOf({ params, results }, func) {
  const parts = {
    definitions: [functionType(params, results)],
    imports: [["function", 0]],
    functions: [],
  };
  return unlessUnlinkable(() => encoder.instantiate(parts, [func])) !== undefined;
}

module.exports = { hasTypeOf, makeGuard, makeSwitchboard };
