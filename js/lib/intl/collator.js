// `Intl.Collator`. Letters count first, then their accents, and then their case. The order is
// Unicode's for ASCII and its accented letters; other characters follow, by their code points.
"use strict";

const { locale } = require("./locale.js");
const { requireSupported } = require("./options.js");

const lastAscii = "\x7f";
const asciiOrder = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789";
const ranks = new Map(Array.from(asciiOrder, (each, index) => [each, index - asciiOrder.length]));
/** Acute, grave, breve, circumflex, caron, ring, diaeresis, double acute, tilde and dot. */
const accentOrder = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307";

const levelsOfSensitivity = {
  base: ["letters"],
  accent: ["letters", "accents"],
  case: ["letters", "cases"],
  variant: ["letters", "accents", "cases"],
};

/** A number counts as a digit, its length and its digits. Anything else is one character. */
const units = { plain: /(.)(\p{M}*)/gsu, numeric: /(?:0*(?=\d))?(\d+|.)(\p{M}*)/gsu };

function rankOf(character) {
  return ranks.get(character) ?? character.codePointAt(0);
}

function rankOfAccent(accent) {
  return accentOrder.indexOf(accent) + 1 || accent.codePointAt(0);
}

/** @returns {Record<string, number[]>} */
function weightsOf(text, isNumeric) {
  const [letters, accents, cases] = [[], [], []];
  const pattern = isNumeric ? units.numeric : units.plain;
  for (const [, unit, marks] of text.normalize("NFD").matchAll(pattern)) {
    const lower = unit.toLowerCase();
    if (isNumeric && /\d/.test(unit)) {
      letters.push(rankOf("0"), unit.length);
    }
    letters.push(...Array.from(lower, rankOf));
    accents.push(0, ...Array.from(marks, rankOfAccent));
    cases.push(Number(unit !== lower));
  }
  return { letters, accents, cases };
}

function compareLists(first, second) {
  const index = first.findIndex((weight, position) => weight !== second[position]);
  const hasOwnWeights = index >= 0 && index < second.length;
  return Math.sign(hasOwnWeights ? first[index] - second[index] : first.length - second.length);
}

/** Most pairs first differ in two ASCII characters, which decide. Gives 0 if they do not. */
function compareQuickly(first, second) {
  let index = 0;
  while (index < first.length && first[index] === second[index]) {
    index += 1;
  }
  const [one, other] = [first[index], second[index]];
  const areAscii = one <= lastAscii && other <= lastAscii;
  return areAscii ? Math.sign(rankOf(one.toLowerCase()) - rankOf(other.toLowerCase())) : 0;
}

function compareFully(first, second, { numeric = false, sensitivity = "variant" }) {
  const [one, other] = [weightsOf(first, numeric), weightsOf(second, numeric)];
  return levelsOfSensitivity[sensitivity].reduce(
    (order, level) => order || compareLists(one[level], other[level]),
    0,
  );
}

/**
 * @param {string} first
 * @param {string} second
 */
function compare(first, second, options = {}) {
  if (first === second) {
    return 0;
  }
  return (
    (!options.numeric && compareQuickly(first, second)) || compareFully(first, second, options)
  );
}

class Collator {
  static locales = /^en(-[a-z]{2})?$/i;
  static options = {
    caseFirst: ["false", "lower", false],
    collation: ["default"],
    ignorePunctuation: [false],
    sensitivity: Object.keys(levelsOfSensitivity),
  };

  #options;

  constructor(locales, options = {}) {
    requireSupported(Collator, locales, options);
    const { numeric = false, sensitivity = "variant", usage = "sort" } = options;
    this.#options = { locale, usage, sensitivity, numeric };
  }

  /** It is bound, for `sort`. */
  compare = (first, second) => compare(`${first}`, `${second}`, this.#options);

  resolvedOptions() {
    return { ...this.#options };
  }
}

/** Sorting calls this for each pair, so it makes no Collator. */
function localeCompare(first, second, locales, options) {
  requireSupported(Collator, locales, options);
  return compare(first, second, options);
}

module.exports = { Collator, localeCompare };
