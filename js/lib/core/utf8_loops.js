// The loops of Emscripten's `lengthBytesUTF8` and `stringToUTF8Array`, through which every string
// passes on its way into a module, as idioms (idioms.js).
//
// The shapes are those of optimized builds: as emcc, the Closure Compiler, esbuild and Terser leave
// them. They count on what holds in all of those, that a loop's own variables are not read after it.
"use strict";

const native = require("../native.js");

const lastOfLength = [0x7f, 0x7ff, 0xffff];
const leadingBits = [0, 0xc0, 0xe0, 0xf0];
const [continuationBits, bitsInByte, byteMask] = [0x80, 6, 0x3f];
const [firstSurrogate, lastSurrogate, firstOfPairs] = [0xd800, 0xdfff, 0x10000];
const [bitsInHalf, halfMask] = [10, 0x3ff];

/** Older releases take any surrogate for the first of a pair. */
function pairAt(text, index) {
  const unit = text.charCodeAt(index);
  return unit < firstSurrogate || unit > lastSurrogate
    ? unit
    : (firstOfPairs + ((unit & halfMask) << bitsInHalf)) | (text.charCodeAt(index + 1) & halfMask);
}

const pointAt = (text, index) => text.codePointAt(index);

function followersOf(character) {
  let count = 0;
  while (character > lastOfLength[count]) {
    count++;
  }
  return count;
}

const head = "; $i < $text.length; ++$i)";
const once = "; $i < $text.length; $i = $text.length)";
const takeUnit = "$c = $text.charCodeAt($i)";
const takePoint = "$c = $text.codePointAt($i)";

/** The Closure Compiler puts the number first. */
const [usual, closure] = [
  { upTo: (last) => `$c <= ${last}`, isSurrogate: "$c >= 55296 && $c <= 57343" },
  { upTo: (last) => `${last} >= $c`, isSurrogate: "55296 <= $c && 57343 >= $c" },
];
const joinPair = (low) => `$c = 65536 + (($c & 1023) << 10) | ${low} & 1023`;

function counter(characterAt, bodies) {
  const ruleFor = (body) => [
    `${head} ${body}`,
    `${once} { ${body.includes("var") ? "var $c;" : ""} $n = #($text, $i, $n); }`,
  ];
  return {
    rules: Object.fromEntries(bodies.map(ruleFor)),
    run: native.lengthInUtf8((text, start, length) => {
      for (let index = start; index < text.length; index++) {
        const character = characterAt(text, index);
        length += 1 + followersOf(character);
        index += character >= firstOfPairs ? 1 : 0;
      }
      return length;
    }),
  };
}

const countByChoice = ({ upTo, isSurrogate }) =>
  `${upTo(127)} ? $n++ : ${upTo(2047)} ? $n += 2 : ${isSurrogate} ? ($n += 4, ++$i) : $n += 3;`;

const counters = [
  counter(pairAt, [
    `{ var ${takeUnit}; if ($c <= 127) { $n++; } else if ($c <= 2047) { $n += 2; }
       else if (${usual.isSurrogate}) { $n += 4; ++$i; } else { $n += 3; } }`,
    `{ var ${takeUnit}; ${countByChoice(usual)} }`,
    `{ var ${takeUnit}; ${countByChoice(closure)} }`,
    `${takeUnit}, ${countByChoice(closure)}`,
    `{ var ${takeUnit}; if (${usual.isSurrogate}) ${joinPair("$text.charCodeAt(++$i)")};
       if ($c <= 127) ++$n; else if ($c <= 2047) $n += 2;
       else if ($c <= 65535) $n += 3; else $n += 4; }`,
  ]),
  counter(pointAt, [
    `{ var ${takePoint};
       $c <= 127 ? $n++ : $c <= 2047 ? $n += 2 : $c <= 65535 ? $n += 3 : ($n += 4, $i++); }`,
  ]),
];

function writer(characterAt, bodies) {
  const ruleFor = (body) => [
    `${head} { ${body} }`,
    `${once} { var $c${body.includes("$low") ? ", $low" : ""};
               $at = #($text, $i, $bytes, $at, $end); }`,
  ];
  return {
    rules: Object.fromEntries(bodies.map(ruleFor)),
    run: native.writeUtf8((text, start, bytes, at, end) => {
      for (let index = start; index < text.length; index++) {
        const character = characterAt(text, index);
        const followers = followersOf(character);
        if (at + followers >= end) {
          break;
        }
        bytes[at++] = leadingBits[followers] | (character >> (bitsInByte * followers));
        for (let left = followers - 1; left >= 0; left--) {
          bytes[at++] = continuationBits | ((character >> (bitsInByte * left)) & byteMask);
        }
        index += character >= firstOfPairs ? 1 : 0;
      }
      return at;
    }),
  };
}

const stopWithout = (followers) => `if ($at ${followers ? `+ ${followers}` : ""} >= $end) break;`;
const put = (...values) => values.map((value) => `$bytes[$at++] = ${value}`);
const writeAscii = `{ ${stopWithout(0)} ${put("$c")}; }`;
const [low6, low12, low18] = ["128 | $c & 63", "128 | $c >> 6 & 63", "128 | $c >> 12 & 63"];

function writeByLength({ upTo }, { then = ";", last = low6, afterPair = [] } = {}) {
  const branch = (followers, steps) => `{ ${stopWithout(followers)} ${steps.join(then)}; }`;
  return `if (${upTo(127)}) ${writeAscii}
    else if (${upTo(2047)}) ${branch(1, put("192 | $c >> 6", last))}
    else if (${upTo(65535)}) ${branch(2, put("224 | $c >> 12", low12, last))}
    else ${branch(3, [...put("240 | $c >> 18", low18, low12, last), ...afterPair])}`;
}

const takePair = ({ isSurrogate }) =>
  `var ${takeUnit}; if (${isSurrogate}) { var $low = $text.charCodeAt(++$i); ${joinPair("$low")}; }`;
const writePoint = (style, options = {}) =>
  `var ${takePoint}; ${writeByLength(style, { ...options, afterPair: ["$i++"] })}`;

const writers = [
  writer(pairAt, [
    `${takePair(usual)} ${writeByLength(usual)}`,
    `${takePair(closure)} if (127 >= $c) ${writeAscii} else {
       if (2047 >= $c) { ${stopWithout(1)} ${put("192 | $c >> 6")}; } else {
         if (65535 >= $c) { ${stopWithout(2)} ${put("224 | $c >> 12")}; }
         else { ${stopWithout(3)} ${put("240 | $c >> 18", low18).join(";")}; }
         ${put(low12)}; }
       ${put(low6)}; }`,
  ]),
  writer(pointAt, [
    writePoint(usual),
    writePoint(closure),
    writePoint(usual, { then: "," }),
    writePoint(usual, { then: ",", last: "128 | 63 & $c" }),
  ]),
];

module.exports = { utf8Loops: [...counters, ...writers] };
