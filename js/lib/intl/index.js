// `Intl`, for one locale. Whichever is asked for, the answer is in that one, as the standard has it
// for a locale that is not installed.
"use strict";

const { refusal, refusals } = require("../core/errors.js");
const { defineLazily } = require("../core/lazy.js");
const { locale } = require("./locale.js");

/**
 * The `limits` of a class are the options that it follows only in part, each with the values that
 * it does follow. Others are refused here, whereas `toLocaleString` and the like pass over them.
 */
function construct(Class, args, Derived = Class) {
  const [locales, options = {}] = args;
  for (const [name, values] of Object.entries(Class.limits)) {
    if (options[name] !== undefined && !values.includes(options[name])) {
      refusal(`Intl.${Class.name} with the ${name} '${options[name]}'`)();
    }
  }
  return Reflect.construct(Class, [locales, options], Derived);
}

function offer(Class) {
  Class.supportedLocalesOf = (wanted = []) =>
    [wanted].flat().filter((each) => each === locale || locale.startsWith(`${each}-`));
  // The standard lets the older classes be called without `new`.
  return new Proxy(Class, {
    construct,
    apply: (_class, _receiver, args) => construct(Class, args),
  });
}

const Intl = refusals(
  "Intl",
  `DisplayNames DurationFormat ListFormat Locale PluralRules RelativeTimeFormat getCanonicalLocales
   supportedValuesOf`,
);
defineLazily(Intl, {
  Collator: () => offer(require("./collator.js").Collator),
  DateTimeFormat: () => offer(require("./dates.js").DateTimeFormat),
  NumberFormat: () => offer(require("./numbers.js").NumberFormat),
  Segmenter: () => offer(require("./segmenter.js").Segmenter),
});

module.exports = { Intl };
