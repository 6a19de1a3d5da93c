// An error's `stack`, in the form that scripts written for V8 take apart.
const assert = require("node:assert/strict");
const { inspect } = require("node:util");
const { instantiate, run, thrownBy } = require("./check.cjs");

const tag = new WebAssembly.Tag({ parameters: ["i64"] });
const actions = [];
function call() {
  actions.shift()();
}
const guest = instantiate("exceptions", { call, tag, JSTag: WebAssembly.JSTag });

function headingOf(error) {
  return error.stack.split("\n")[0];
}

/** V8 alone puts the type of `this` before a name. */
function assertFrames(error, names) {
  const found = [...error.stack.matchAll(/^ {4}at (?:Object\.)?(\S+) \(/gm)].map((each) => each[1]);
  assert.deepEqual(found.slice(0, names.length), names, error.stack);
}

function withSetting(name, value, action) {
  const before = Error[name];
  Error[name] = value;
  try {
    return action();
  } finally {
    Error[name] = before;
  }
}

/** Calls `inner` beneath two runs of Wasm. */
function outer(inner) {
  function middle() {
    guest.nest();
  }
  actions.push(middle, inner);
  guest.pass();
}
const framesBeneathInner = ["call", "pass", "nest", "middle", "call", "pass", "outer"];

run({
  "every class gives a heading and the frames"() {
    function make(Class) {
      return [new Class("why"), Class("why")];
    }
    for (const Class of [Error, RangeError, TypeError, URIError, WebAssembly.LinkError]) {
      for (const error of make(Class)) {
        assert.match(error.stack, /^\w*Error: why\n {4}at make \(.*stacks\.cjs:\d+:\d+\)\n/);
        assert.equal(error.constructor, Class);
        assert.equal(Object.prototype.toString.call(error), "[object Error]");
        assert.deepEqual(Reflect.ownKeys(error).sort(), ["message", "stack"]);
        assert.deepEqual(Object.keys(error), []);
      }
    }
    assert.match((() => new Error())().stack, /^Error\n {4}at \/.*stacks\.cjs:\d+:\d+\n/);
    const several = new AggregateError([1], "why", { cause: 2 });
    assert.deepEqual([several.errors, several.cause], [[1], 2]);
    assert.equal(headingOf(several), "AggregateError: why");
  },

  "the engine's own errors are of those classes"() {
    const error = thrownBy(() => null.absent);
    assert.equal(error.constructor, TypeError);
    assert(error instanceof Error);
    assert.equal(Object.getPrototypeOf(TypeError), Error);
    assert.match(inspect({ error }), /TypeError: .*absent/);
    assert.match(headingOf(structuredClone(thrownBy(() => null.other))), /^TypeError: .*other/);
  },

  "a subclass names itself, and its constructors are left out"() {
    class Base extends Error {}
    class Derived extends Base {
      constructor() {
        super("early");
        Object.assign(this, { name: "Derived", message: "late" });
      }
    }
    function make() {
      return new Derived();
    }
    const error = make();
    assert.equal(headingOf(error), "Derived: late");
    assertFrames(error, ["make"]);
    error.message = "too late";
    assert.equal(headingOf(error), "Derived: late");
  },

  "it can be replaced, inherited and frozen"() {
    const error = new Error("why");
    assert.equal(headingOf(Object.create(error)), "Error: why");
    error.stack += "\nmore";
    assert.match(error.stack, /^Error: why\n.*\nmore$/s);
    assert.deepEqual(Object.keys(error), []);
    assert.equal(headingOf(Object.freeze(new Error("cold"))), "Error: cold");
    assert.equal(Object.assign(Object.seal(new Error()), { stack: "mine" }).stack, "mine");
  },

  "the frames of Wasm lie among the script's"() {
    let error;
    outer(function inner() {
      error = new Error();
    });
    assertFrames(error, ["inner", ...framesBeneathInner]);
    assert.match(error.stack, /at pass \(wasm:\/\/wasm\/\w+:wasm-function\[1\]:0x[\da-f]+\)\n/);

    actions.push(() => (error = new Error()));
    guest.swallow();
    assert.match(error.stack, /^ {4}at wasm:\/\/wasm\/\w+:wasm-function\[\d+\]:0x[\da-f]+$/m);
  },

  "so they do for a trap, an exception and an error of the engine"() {
    function trapping() {
      guest.trap();
    }
    const trap = thrownBy(() => outer(trapping));
    assert.match(headingOf(trap), /^RuntimeError: unreachable/);
    assertFrames(trap, ["trap", "trapping", ...framesBeneathInner]);

    function raising() {
      throw new WebAssembly.Exception(tag, [1n], { traceStack: true });
    }
    const exception = thrownBy(() => outer(raising));
    assertFrames(exception, ["raising", ...framesBeneathInner]);

    const mistaken = new Function("return function mistaken() { return absent; }")();
    const mistake = thrownBy(() => outer(mistaken));
    assert.equal(headingOf(mistake), "ReferenceError: absent is not defined");
    assertFrames(mistake, ["mistaken", ...framesBeneathInner]);
  },

  async "so they do across the stack of a task"() {
    function failureInTask(func, action) {
      let failure;
      outer(function starting() {
        actions.push(...action);
        failure = WebAssembly.promising(func)().catch((thrown) => thrown);
      });
      return failure;
    }
    assertFrames(await failureInTask(guest.trap, []), ["trap", "starting", ...framesBeneathInner]);

    function throwing() {
      throw withSetting("stackTraceLimit", 20, () => new Error());
    }
    const names = ["withSetting", "throwing", "call", "pass", "starting", ...framesBeneathInner];
    assertFrames(await failureInTask(guest.pass, [throwing]), names);
  },

  "a high limit lets in all frames of a deep run"() {
    let error;
    actions.push(() => (error = withSetting("stackTraceLimit", Infinity, () => new Error())));
    guest.descend(200);
    assert.equal(error.stack.match(/at descend /g).length, 201);
  },

  "the limit is that of the time when the error was made"() {
    const nest = (depth) => (depth === 0 ? new Error("why") : nest(depth - 1));
    const countWith = (limit) =>
      withSetting("stackTraceLimit", limit, () => nest(50)).stack?.split("\n").length;
    assert.equal(Error.stackTraceLimit, 10);
    assert.deepEqual([0, 2, 30, -1, undefined].map(countWith), [1, 3, 31, 1, undefined]);
    assert(countWith(Infinity) > 50);
  },

  "any object can be given a stack"() {
    const object = { name: "Note", message: "why" };
    function helper(above) {
      Error.captureStackTrace(object, above);
    }
    function user(above) {
      helper(above);
    }
    user();
    assertFrames(object, ["helper", "user"]);
    user(helper);
    assertFrames(object, ["user"]);
    assert.equal(headingOf(object), "Note: why");
    assert.throws(() => Error.captureStackTrace(1), TypeError);
  },

  "the script can write the stack itself"() {
    let sites;
    function inner() {
      const prepare = (_error, given) => [headingOf(new Error("plain")), ...given];
      sites = withSetting("prepareStackTrace", prepare, () => new Error().stack);
    }
    outer(inner);
    const [heading, unnamed, ...rest] = sites;
    assert.equal(heading, "Error: plain");
    assert.deepEqual([unnamed.getFunctionName(), unnamed.getFileName()], [null, __filename]);
    assert(unnamed.getLineNumber() > 1 && !unnamed.isNative());
    const names = rest.map((site) => site.getFunctionName());
    assert.deepEqual(names.slice(0, 4), ["withSetting", "inner", "call", "pass"]);
    assert.match(rest[3].getFileName(), /^wasm:\/\/wasm\/\w+$/);
    assert(`${rest[3]}`.endsWith(`:0x${(rest[3].getColumnNumber() - 1).toString(16)})`));
  },
});
