// `Intl`, for one locale. Each class states its limits, and options.js refuses what lies outside them.
"use strict";

const { refusals } = require("../core/errors.js");
const { defineLazily } = require("../core/lazy.js");
const { supportedLocalesOf } = require("./options.js");

function offer(Class) {
  Class.supportedLocalesOf = (locales) => supportedLocalesOf(Class, locales);
  // The standard lets the older classes be called without `new`.
  return new Proxy(Class, { apply: (_class, _receiver, args) => new Class(...args) });
}

const Intl = refusals(
  "Intl",
  `DisplayNames DurationFormat ListFormat Locale PluralRules RelativeTimeFormat getCanonicalLocales
   supportedValuesOf`,
);
Object.defineProperty(Intl, Symbol.toStringTag, { value: "Intl", configurable: true });
defineLazily(Intl, {
  Collator: () => offer(require("./collator.js").Collator),
  DateTimeFormat: () => offer(require("./dates.js").DateTimeFormat),
  NumberFormat: () => offer(require("./numbers.js").NumberFormat),
  Segmenter: () => offer(require("./segmenter.js").Segmenter),
});

module.exports = { Intl };
