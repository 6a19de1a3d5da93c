// `Intl.Segmenter`, for the characters that a reader sees: Unicode's grapheme clusters, without the
// rules for prepended marks and for the conjuncts of Indic scripts.
"use strict";

const { locale } = require("./locale.js");
const { requireSupported } = require("./options.js");

const extender = String.raw`[\p{Grapheme_Extend}\p{Emoji_Modifier}]`;
const picture = String.raw`\p{Extended_Pictographic}`;
const [lead, vowel, tail] = ["[\u1100-\u115f]", "[\u1160-\u11a7]", "[\u11a8-\u11ff]"];
const cores = [
  String.raw`\p{Regional_Indicator}{2}`,
  `${picture}(?:${extender}*\u200d${picture})*`,
  `${lead}*(?:${vowel}|[\uac00-\ud7a3])${vowel}*${tail}*`,
  ".",
];
const cluster = new RegExp(
  String.raw`\r\n|\p{Cc}|(?:${cores.join("|")})(?:${extender}|[\p{Mc}\u200d])*`,
  "gsu",
);

class Segmenter {
  /** These clusters are the same in all. */
  static locales = /./;
  static options = { granularity: ["grapheme"] };

  constructor(locales, options) {
    requireSupported(Segmenter, locales, options);
  }

  segment(text) {
    const input = `${text}`;
    const segments = () =>
      input.matchAll(cluster).map(({ 0: segment, index }) => ({ segment, index, input }));
    return {
      [Symbol.iterator]: segments,
      containing: (position = 0) =>
        segments().find(
          ({ segment, index }) => position >= index && position < index + segment.length,
        ),
    };
  }

  resolvedOptions() {
    return { locale, granularity: "grapheme" };
  }
}

module.exports = { Segmenter };
