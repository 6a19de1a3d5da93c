// Keeps Emscripten's guarded calls in Wasm.
//
// Without Wasm exceptions, a call in a `try` or after a `setjmp` goes through an import like this:
//
//   function invoke_ii(index, a1) {
//     var sp = stackSave();
//     try { return getWasmTableEntry(index)(a1); }
//     catch (e) { stackRestore(sp); if (e !== e + 0) throw e; _setThrew(1, 0); }
//   }
//
// An import with that shape, whatever its names, is given a Wasm function that jumps through a
// table of ours. At the first call the wrapper is *rehearsed*: it runs while no export does, which
// shows what its names stand for. If it does just what is written above, the table gets a Wasm
// function that does the same (guard.js), and the import is redirected to that. If not, every call
// goes on to the wrapper.
//
// A call between instances is still dear, so the module is instantiated with the first half of each
// guard in it, where the compiler can inline that (<backstop/inline_invokes.h>). The rehearsal
// switches it on, and the import is then left with entries of the wrong type.
//
// In a module with such wrappers, jumps.js and forwarders.js replace the imports that go with them.
"use strict";

const native = require("../native.js");
const { asClockImport, hasForwarderShape, watchCall } = require("./forwarders.js");

const numberTypes = ["i32", "i64", "f32", "f64"];
const longestWrapper = 1024;
const longestForwarder = 80;
let wrapperShape;

/** A side module has the table of its main module, and so its `longjmp`. */
const jumpTagsOfTables = new WeakMap();

/** It matches the source without white space. */
function makeWrapperShape() {
  const name = String.raw`[\w$]+`;
  const callee = String.raw`[\w$.]+(?:\["${name}"\])?`;
  const list = String.raw`\([\w$,.]*\)`;
  const restore = String.raw`${callee}\(\k<sp>\)`;
  const notNumber = String.raw`\k<e>!==\k<e>\+0(?:&&[\w$!="']*longjmp[\w$!="']*)?`;
  const notOurs = String.raw`(?:${notNumber}|!\(\k<e>instanceof${name}\))`;
  const zero = String.raw`(?:;(?:if\([\w$[\]="]+\))?return(?:0n|BigInt\(0\)))?`;
  return new RegExp(
    String.raw`^(?:function[\w$]*${list}|${list}=>)\{(?:var|let|const)(?<sp>${name})=${callee}\(\);` +
      String.raw`try\{${callee}${list}(?:${list})?;?\}catch\((?<e>${name})\)\{` +
      String.raw`(?:${restore};if\(|if\(+${restore},)${notOurs}\)+throw\k<e>;` +
      String.raw`${callee}\(1,0\)${zero};?\}\}$`,
  );
}

/** @returns {string} Without white space. Empty unless it is a function that might be replaced. */
function shortSourceOf(value) {
  const source = typeof value === "function" ? Function.prototype.toString.call(value) : "";
  const longest = source.includes("throw") ? longestWrapper : longestForwarder;
  const isCandidate = source.length <= longest && native.kindOf(value) === undefined;
  return isCandidate ? source.replace(/\/\/.*|\s+/g, "") : "";
}

function hasWrapperShape({ source }) {
  return source.includes("catch") && (wrapperShape ??= makeWrapperShape()).test(source);
}

function hasOnlyNumbers({ params, results }) {
  return params?.concat(results).every((type) => numberTypes.includes(type)) && results.length <= 1;
}

/** The first test is quicker, and most of a module's thousands of exports fail it. */
function isTable(value) {
  return typeof value === "object" && native.kindOf(value) === "table";
}

class InvokeShortcuts {
  #tables = [];
  #switchboard;
  #jumpTag;

  /** @param {any[]} values Of the module's imports. */
  constructor(module, values) {
    /** What to instantiate it with instead. */
    this.imports = [...values];
    const candidates = values
      .map((call, position) => ({ call, position, source: shortSourceOf(call) }))
      .filter(({ source }) => source !== "")
      .map((candidate) => ({ ...candidate, ...native.importType(module, candidate.position) }))
      .filter((/** @type {any} */ candidate) => hasOnlyNumbers(candidate));
    for (const { call, position, source } of candidates) {
      this.imports[position] = asClockImport(call, source) ?? call;
    }
    const wrappers = candidates.filter((each) => each.params[0] === "i32" && hasWrapperShape(each));
    /** The instance may be able to make their calls itself. */
    this.wrappers = wrappers;
    if (wrappers.length === 0) {
      return;
    }
    this.#replaceJump(candidates);
    const switched = [...wrappers, ...candidates.filter(({ source }) => hasForwarderShape(source))];
    const firstCalls = switched.map((each, slot) =>
      slot < wrappers.length ? this.#awaitGuard(each, slot) : this.#awaitTarget(each, slot),
    );
    this.#switchboard = require("./guard.js").makeSwitchboard(switched, firstCalls);
    switched.forEach(({ position }, slot) => {
      this.imports[position] = this.#switchboard[`invoke ${slot}`];
    });
  }

  /** @param {Record<string, unknown>} exports Of the instance. */
  connect(exports) {
    if (this.#switchboard) {
      const all = [...this.imports, ...Object.values(exports)];
      this.#tables = all.filter(isTable);
      this.#tables.forEach((table) => jumpTagsOfTables.set(table, this.#jumpTag));
    }
  }

  /** Also adds the import that an instance with inline guards has at the end. */
  #replaceJump(candidates) {
    const { jumpOf, unthrownTag } = require("./jumps.js");
    const table = this.imports.find((value) => jumpTagsOfTables.has(value));
    this.#jumpTag = jumpTagsOfTables.get(table) ?? unthrownTag;
    for (const { call, position, source, params, results } of candidates) {
      const jump = params.length === 0 && results.length === 0 ? jumpOf(call, source) : undefined;
      if (jump) {
        this.imports[position] = jump.raise;
        this.#jumpTag = jump.tag;
      }
    }
    this.imports.push(this.#jumpTag);
  }

  #switchTo(target, slot) {
    native.setElement(this.#switchboard.table, slot, [target]);
    native.redirectImports(this.#switchboard[`invoke ${slot}`], target);
  }

  #awaitTarget(forwarder, slot) {
    let isDecided = false;
    const { call } = forwarder;
    const useTarget = (target) => {
      if (require("./guard.js").hasTypeOf(forwarder, target)) {
        this.#switchTo(target, slot);
      }
    };
    return (...args) => {
      if (isDecided) {
        return call(...args);
      }
      isDecided = true;
      return watchCall(call, args, useTarget);
    };
  }

  #awaitGuard(wrapper, slot) {
    let isDecided = false;
    const { call } = wrapper;
    return (...args) => {
      if (!isDecided && this.#tables.length > 0) {
        isDecided = true;
        const guard = require("./guard.js").makeGuard(wrapper, args, this.#tables, this.#jumpTag);
        if (guard) {
          this.#switchTo(guard, slot);
          return guard(...args);
        }
      }
      return call(...args);
    };
  }
}

module.exports = { InvokeShortcuts };
