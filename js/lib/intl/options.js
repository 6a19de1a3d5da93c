// Refuses by name each locale and each option for which the answer would not be Node's.
"use strict";

const { refusal } = require("../core/errors.js");
const { locale } = require("./locale.js");

/**
 * @typedef {object} Limits What a class of Intl says of itself.
 * @property {string} name
 * @property {RegExp} locales Those in which it behaves as in ours.
 * @property {Record<string, unknown[]>} options The only values that it follows, for each option.
 */

/** Also without its region. */
const ownLocale = new RegExp(`^(${locale}|${locale.split("-")[0]})$`, "i");
/** No language has this tag, so scripts use it to ask for the usual locale. */
const usualLocale = "default";

/** @param {Limits} limits */
function refuse({ name }, what) {
  refusal(`Intl.${name} with ${what}`)();
}

/** @param {Limits} limits */
function supportedLocalesOf(limits, locales = []) {
  return [locales].flat().filter((each) => limits.locales.test(each));
}

/**
 * It is enough that one of `locales` is supported, since the script would accept any of them.
 * @param {Limits} limits
 */
function requireSupported(limits, locales, options) {
  if (locales !== undefined && supportedLocalesOf(limits, locales).length === 0) {
    const [first = usualLocale] = [locales].flat();
    if (first !== usualLocale) {
      refuse(limits, `the locale '${first}'`);
    }
  }
  for (const name in options) {
    const value = options[name];
    if (value !== undefined && limits.options[name]?.includes(value) === false) {
      refuse(limits, `the ${name} '${value}'`);
    }
  }
}

module.exports = { ownLocale, refuse, requireSupported, supportedLocalesOf };
