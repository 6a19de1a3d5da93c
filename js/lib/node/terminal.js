// The escape sequences by which `util`, `readline` and `tty` colour text and move the cursor.
"use strict";

const { coded } = require("../core/errors.js");
const process = require("./process.js");

const escape = "\x1b[";

function hasColors(stream) {
  const { FORCE_COLOR, NO_COLOR, TERM } = process.env;
  return FORCE_COLOR === undefined
    ? stream.isTTY && !NO_COLOR && TERM !== "dumb"
    : FORCE_COLOR !== "0";
}

/** @param {string | string[]} formats The names in `inspect.colors`. */
function styleText(formats, text, { stream = process.stdout, validateStream = true } = {}) {
  const { colors } = require("./inspect.js").inspect;
  const codes = [formats]
    .flat()
    .filter((format) => format !== "none")
    .map((format) => {
      if (!colors[format]) {
        throw coded(TypeError, "ERR_INVALID_ARG_VALUE", `There is no format '${format}'`);
      }
      return colors[format];
    });
  const wrap = (inner, [start, end]) => `${escape}${start}m${inner}${escape}${end}m`;
  return validateStream && !hasColors(stream) ? text : codes.reduceRight(wrap, text);
}

function step(distance, back, forth) {
  return distance ? `${escape}${Math.abs(distance)}${distance < 0 ? back : forth}` : "";
}

const sequences = {
  clearLine: (side) => `${escape}${side < 0 ? 1 : side > 0 ? 0 : 2}K`,
  clearScreenDown: () => `${escape}0J`,
  cursorTo: (x, y) =>
    typeof y === "number" ? `${escape}${y + 1};${x + 1}H` : `${escape}${x + 1}G`,
  moveCursor: (right, down) => step(right, "D", "C") + step(down, "A", "B"),
};

/** Each takes a stream, the arguments of its sequence, and perhaps a callback. */
const cursor = {};
for (const [name, sequenceOf] of Object.entries(sequences)) {
  cursor[name] = (stream, ...args) => {
    const done = typeof args.at(-1) === "function" ? args.pop() : undefined;
    return stream?.write(Reflect.apply(sequenceOf, undefined, args), done) ?? true;
  };
}

module.exports = { cursor, styleText };
