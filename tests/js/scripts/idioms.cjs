// A script does the same whether or not its idioms are replaced. They are only in a script that has
// a word such as WebAssembly in it, so each source here is compiled both with and without.
const assert = require("node:assert/strict");
const vm = require("node:vm");
const { run, thrownBy } = require("./check.cjs");

const hasShortcuts = "backstop" in process.versions;

const asGlue = (source) => vm.runInThisContext(`${source} // WebAssembly`);
const asOther = (source) => vm.runInThisContext(`${source} // JavaScript`);
const isReplaced = (func) => `${func}`.includes("ξ");

function outcomeOf(func, args) {
  try {
    return { value: func(...args) };
  } catch (error) {
    return { error: error.name ?? error };
  }
}

/** `makeCases` gives lists of arguments, anew for each function since that may change them. */
function compare(sources, makeCases) {
  for (const source of sources) {
    const [glue, other] = [asGlue(source), asOther(source)];
    assert.deepEqual([isReplaced(glue), isReplaced(other)], [hasShortcuts, false], source);
    const outcomes = (func) => makeCases().map((args) => outcomeOf(func, args));
    assert.deepEqual(outcomes(glue), outcomes(other), source);
  }
}

const paths = {
  normalizeArray(names, isRelative) {
    const kept = [];
    for (const name of names.filter((each) => each !== ".")) {
      if (name === ".." && kept.length > 0 && kept.at(-1) !== "..") {
        kept.pop();
      } else if (name !== ".." || isRelative) {
        kept.push(name);
      }
    }
    return kept;
  },
  normalize: require("node:path").posix.normalize,
};
const pathSamples = [
  "",
  "/",
  "a",
  "/a//b/",
  "a/./b",
  "/a/../../b",
  "..",
  "/.a/b../...",
  "/é/😀\ud800",
];

const hashLoop = "for(var h=0,i=0;i<t.length;i++)h=(h<<5)-h+t.charCodeAt(i)|0;";

function detached() {
  const bytes = new Uint8Array(4);
  structuredClone(bytes.buffer, { transfer: [bytes.buffer] });
  return bytes;
}

const textsToEncode = [
  "",
  "plain\0",
  "aé€😀",
  "\x7f\x80\u07ff\u0800\uffff\u{10000}\u{10ffff}",
  "a\ud800bc",
  "\udc00\ud800",
  "a\udbff",
];

run({
  "the first unused descriptor"() {
    const sources = [
      'F=>{for(var e=0;e<=F.LAST;e++)if(!F.streams[e])return e;throw"full"}',
      `(FS) => {
        for (var fd = 0; fd <= FS.LAST; fd++) {
          // A comment.
          if (!FS.streams[fd]) { return fd }
        }
        throw "full";
      }`,
    ];
    const lists = [[], [{}, {}, null, {}], [1, "", 1], [{}, {}, {}], "ab", undefined];
    compare(sources, () =>
      lists.flatMap((streams) => [2, 1.5, -1, "2", NaN].map((LAST) => [{ streams, LAST }])),
    );
  },

  "the hash of a name"() {
    const sources = [
      `t=>{${hashLoop}return [h,i]}`,
      `(name, hash = 0, first = 0) => {
        for (var i = first; i < name.length; i++) {
          hash = ((hash << 5) - hash + name.charCodeAt(i)) | 0;
        }
        return [hash, i];
      }`,
    ];
    const names = [...pathSamples, "long".repeat(99), "\0\xff\uffff", Object("boxed"), 7, [1]];
    compare(sources, () => names.flatMap((name) => [[name], [name, 5], [name, 0, 1]]));
  },

  paths() {
    const samples = [...pathSamples, Object("/a/./b"), undefined];
    compare(
      [
        'p=>p.split("/").filter(p=>!!p)',
        'p=>p.split("/").filter((e=>!!e))',
        "(p) => p.split(`/`).filter((n) => !!n)",
      ],
      () => samples.map((path) => [path]),
    );
    compare([`(P,p,a)=>P.normalizeArray(p.split('/').filter(n=>!!n),!a).join("/")`], () =>
      samples.flatMap((path) => [true, false].map((isAbsolute) => [paths, path, isAbsolute])),
    );
    compare(['(P,...both)=>({join2:(l,r)=>P.normalize(l+"/"+r)}).join2(...both)'], () =>
      samples.flatMap((folder) => samples.map((name) => [paths, folder, name])),
    );
  },

  "the end of a string"() {
    const sources = [
      "(b,i,n)=>{for(;b[i]&&!(i>=n);)++i;return i}",
      "(b, i, n) => { if (b) while (b[i] && !(i >= n)) ++i; else return null; return i; }",
    ];
    const makeArrays = () => {
      const growing = new Uint8Array(new ArrayBuffer(2, { maxByteLength: 9 }));
      growing.buffer.resize(9);
      const bytes = Uint8Array.of(0, 1, 2, 0, 3, 4, 0);
      return [
        bytes,
        bytes.subarray(1, 6),
        [1, 1, 0],
        Uint16Array.of(1, 0),
        growing.fill(1),
        detached(),
      ];
    };
    const ends = [NaN, undefined, 0, 2, 2.5, 5, 99, -1];
    const ranges = [0, 1, 4, 7, 50, -1, 0.5].flatMap((start) => ends.map((end) => [start, end]));
    compare(sources, () =>
      makeArrays().flatMap((bytes) => ranges.map((range) => [bytes, ...range])),
    );
  },

  "a module in a string"() {
    const sources = [
      "(t,o,l)=>{for(var i=0,c;i<l;++i){c=t.charCodeAt(i);o[i]=~c>>8&c}return [o,c,i]}",
      "(t,o,l)=>{for(var i=0,c;i<l;++i)c=t.charCodeAt(i),o[i]=~c>>8&c;return [o,c,i]}",
    ];
    const text = "\0asm\x7f\x80\xff\ufffd\u0101😀";
    compare(sources, () => [
      [text, new Uint8Array(text.length), text.length],
      [text, new Uint8Array(3), text.length],
      [text, new Uint8Array(20), 20],
      [text, [], 4],
      ["", new Uint8Array(), 0],
    ]);
  },

  "the length of a string in UTF-8"() {
    const unit = "var c=t.charCodeAt(i);";
    const byChoice = "127>=c?n++:2047>=c?n+=2:55296<=c&&57343>=c?(n+=4,++i):n+=3";
    const bodies = [
      `{${unit}if(c<=127){n++}else if(c<=2047){n+=2}else if(c>=55296&&c<=57343){n+=4;++i}else{n+=3}}`,
      `{${unit}c<=127?n++:c<=2047?n+=2:c>=55296&&c<=57343?(n+=4,++i):n+=3}`,
      `{${unit}${byChoice}}`,
      `c=t.charCodeAt(i),${byChoice};`,
      `{${unit}if(c>=55296&&c<=57343)c=65536+((c&1023)<<10)|t.charCodeAt(++i)&1023;
        if(c<=127)++n;else if(c<=2047)n+=2;else if(c<=65535)n+=3;else n+=4}`,
      "{var c=t.codePointAt(i);c<=127?n++:c<=2047?n+=2:c<=65535?n+=3:(n+=4,i++)}",
    ];
    compare(
      bodies.map((body) => `(t,n,c)=>{for(var i=0;i<t.length;++i)${body}return n}`),
      () => [...textsToEncode.map((text) => [text, 0]), ["é", 5], [[1], 0], [null, 0]],
    );
  },

  "a string as UTF-8"() {
    const joinPair = "{var l=t.charCodeAt(++i);c=65536+((c&1023)<<10)|l&1023}";
    const byLength = (end) =>
      "if(c<=127){if(a>=e)break;h[a++]=c}" +
      "else if(c<=2047){if(a+1>=e)break;h[a++]=192|c>>6;h[a++]=128|c&63}" +
      "else if(c<=65535){if(a+2>=e)break;h[a++]=224|c>>12;h[a++]=128|c>>6&63;h[a++]=128|c&63}" +
      "else{if(a+3>=e)break;h[a++]=240|c>>18;h[a++]=128|c>>12&63;" +
      `h[a++]=128|c>>6&63;h[a++]=128|c&63${end}}`;
    const byPoints = `var c=t.codePointAt(i);${byLength(";i++")}`;
    const withCommas = byPoints.replace(/(?<=\d);(?=h|i)/g, ",");
    const bodies = [
      `var c=t.charCodeAt(i);if(c>=55296&&c<=57343)${joinPair}${byLength("")}`,
      `var c=t.charCodeAt(i);if(55296<=c&&57343>=c)${joinPair}if(127>=c){if(a>=e)break;h[a++]=c}
       else{if(2047>=c){if(a+1>=e)break;h[a++]=192|c>>6}else{if(65535>=c){if(a+2>=e)break;
       h[a++]=224|c>>12}else{if(a+3>=e)break;h[a++]=240|c>>18;h[a++]=128|c>>12&63}
       h[a++]=128|c>>6&63}h[a++]=128|c&63}`,
      byPoints,
      byPoints.replace(/c<=(\d+)/g, "$1>=c"),
      withCommas,
      withCommas.replaceAll("|c&63", "|63&c"),
    ];
    const makeArrays = () => [new Uint8Array(32), new Int8Array(32), new Uint8Array(6), []];
    const ends = [0, 3, 4, 5, 7, 7.5, 11, 12, 31, Infinity, NaN];
    const ranges = [0, 2, -1].flatMap((start) => ends.map((end) => [start, end]));
    compare(
      bodies.map((body) => `(t,h,a,e)=>{for(var i=0;i<t.length;++i){${body}}return [h,a]}`),
      () =>
        textsToEncode.flatMap((text) =>
          ranges.flatMap((range) => makeArrays().map((bytes) => [text, bytes, ...range])),
        ),
    );
  },

  "what is not code stays as it is"() {
    const pieces = [
      `"${hashLoop}"`,
      `'\\'${hashLoop}'`,
      `\`\${{ a: "\`" }.a}${hashLoop}\``,
      `/[/]p.split('\\/')|;b[i]&&!(i>=n);/.source`,
      `(() => { if (1) /"/.test(""); return "${hashLoop}" + (4) / 2 + "/"; })()`,
      `String(() => { /* ${hashLoop} */ })`,
    ];
    for (const piece of pieces) {
      const source = `[${piece}, t=>{${hashLoop}return h}]`;
      const [text, hash] = asGlue(source);
      assert.equal(text, asOther(source)[0]);
      assert.deepEqual([isReplaced(hash), hash("ab")], [hasShortcuts, 31 * 97 + 98], piece);
    }
  },

  "what only looks like an idiom stays as it is"() {
    const sources = [
      'o=>o.path.split("/").filter(n=>!!n)',
      'p=>p.split("/").filter(n=>!!p)',
      'F=>{for(var e=0;e<=F.LAST;e++){if(!F.streams[e])return e;throw"full"}}',
      `t=>{${hashLoop.replace("|0;", "|0+1;")}}`,
    ];
    assert.deepEqual(sources.map(asGlue).filter(isReplaced), []);
  },

  "a source that a replacement would break runs as it is"() {
    assert.equal(asGlue("(b,i,n)=>{do i++;while(b[i]&&!(i>=n))++i;return i}")([1, 1, 0], 0, 9), 3);
    assert.equal(asGlue("1<<-9007199254740992|0"), 1);
  },

  "lines and columns stay as they are"() {
    const placeIn = (func) => /:\d+:\d+/.exec(thrownBy(() => func("é")).stack)[0];
    for (const gap of ["", "\n", " /* é */\r\n  "]) {
      const loop = hashLoop.replace(")h=", `)${gap}h=`);
      const source = `t=>{${loop}throw new Error()}`;
      assert.equal(isReplaced(asGlue(source)), hasShortcuts);
      assert.equal(placeIn(asGlue(source)), placeIn(asOther(source)));
    }
  },
});
