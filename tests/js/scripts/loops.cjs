// Each round of a `for (let ...)` has its own variables, also if it ends with `continue`.
const assert = require("node:assert/strict");
const { runInThisContext } = require("node:vm");
const { run } = require("./check.cjs");

/** Runs `code`, and then the functions that it has given to `keep`. */
function valuesKeptBy(code) {
  const kept = [];
  runInThisContext(`(function (keep) { ${code} })`)((get) => kept.push(get));
  return kept.map((get) => get()).join(" ");
}

/** Each of the `bodies` keeps `i`, and goes on with the next round. */
function checkBodies(...bodies) {
  for (const body of bodies) {
    const code = `outer: for (let i = 0; i < 3; i++) { ${body}\n throw new Error("fell through") }`;
    assert.equal(valuesKeptBy(code), "0 1 2", body);
  }
}

run({
  "in a file"() {
    const kept = [];
    for (let index = 0; index < 3; index++) {
      if (index !== 1) {
        kept.push(() => index);
        continue;
      }
      kept.push(() => -index);
    }
    assert.equal(kept.map((get) => get()).join(" "), "0 -1 2");
  },

  "kinds of function"() {
    checkBodies(
      "keep(() => i); continue;",
      "keep(function () { return i; }); continue;",
      "keep({ get() { return i; } }.get); continue;",
    );
  },

  "places of the jump"() {
    checkBodies(
      "keep(() => i); switch (i) { case 0: continue; default: continue }",
      "try { keep(() => i); continue; } finally {}",
      "keep(() => i); for (const each of [0]) { continue outer; }",
      "keep(() => i); for (let j = 0; ; j++) { () => j; continue outer }",
      "keep(() => i); if (i < 0) while (true) break; else continue;",
      "do { keep(() => i) } while (false)\n if (i >= 0) continue\n outer",
    );
  },

  "jumps of inner loops stay theirs"() {
    checkBodies(
      "for (const each of [0]) { continue; } keep(() => i); continue;",
      "for (const each of [0]) if (each) each; else continue; keep(() => i); continue;",
      "var n = 1.\n for (n of [0]) continue; keep(() => i); continue;",
      "do continue; while (false); keep(() => i); continue;",
      "keep(() => { a: outer: for (const each of [0]) { continue outer; } return i; }); continue;",
      "keep(() => i); async () => { for await (const each of []) { continue; } }; continue;",
    );
    const nested = "for(let i=0;i<2;i++){for(let j=0;j<2;j++){keep(()=>2*i+j);continue}continue}";
    assert.equal(valuesKeptBy(nested), "0 1 2 3");
  },

  "what stands before a label"() {
    const loop = "outer: for (let i = 0; i < 2; i++) { keep(() => i); continue outer; }";
    for (const before of ["var a = []\n", "var a = ''\n", "var a\n", "first:"]) {
      assert.equal(valuesKeptBy(before + loop), "0 1", before);
    }
    assert.equal(valuesKeptBy(`switch (0) { case 0: ${loop} }`), "0 1");
    checkBodies(
      "keep(() => i); var outer; switch (outer) { case outer: for (;;) { continue outer; } }",
    );
  },

  "a space that is not ASCII hides no loop"() {
    const body = "\u00a0for (const each of [0]) continue; keep(() => 1);";
    assert.equal(valuesKeptBy(`for (let i = 0; i < 2; i++) { ${body} }`), "1 1");
  },

  "the new label stays out of the way"() {
    const body = "keep(() => 1); $0: { continue; } keep(() => 2);";
    assert.equal(valuesKeptBy(`for (let i = 0; i < 2; i++) { ${body} }`), "1 1");
    const source = "() => { for (let i = 0; i < 2; i++) { () => i; continue; } }";
    assert.doesNotThrow(() => btoa(runInThisContext(source)));
  },

  "what only looks like a jump"() {
    checkBodies(
      "keep(() => i); ({ continue: 1 }).continue; ({ continue() {} }); 'continue'; continue;",
      "keep(() => i); class Cursor { continue; } continue;",
    );
  },

  "a body may change its variable"() {
    const code = "for (let i = 0; i < 4; i++) { keep(() => i); i++; continue; }";
    assert.equal(valuesKeptBy(code), "1 3");
  },
});
