// `Intl.NumberFormat`, for plain numbers and percentages.
"use strict";

const { refusals } = require("../core/errors.js");
const { locale } = require("./locale.js");
const { ownLocale, requireSupported } = require("./options.js");

const mostIntegerDigits = 21;
const mostFractionDigits = 100;

const styles = {
  decimal: { exponent: 0, fractionDigits: 3, suffix: "" },
  percent: { exponent: 2, fractionDigits: 0, suffix: "%" },
};

/**
 * The whole number nearest to `magnitude` times a power of ten. It goes by the shortest decimal
 * form, so that 1.005 is halfway, and rounds halves up.
 */
function scale(magnitude, exponent) {
  const [, whole, fraction = "", power = 0] = /(\d+)(?:\.(\d+))?(?:e(.+))?/.exec(magnitude);
  const shift = exponent + Number(power) - fraction.length;
  const [digits, factor] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(shift))];
  return shift >= 0 ? digits * factor : (digits + factor / 2n) / factor;
}

function digitCountIn(options, name, least, most, usual) {
  const count = Number(options[name] ?? usual);
  if (!(count >= least && count <= most)) {
    throw new RangeError(`${name} value is out of range.`);
  }
  return Math.floor(count);
}

function digitCountsIn(options, usualPlaces) {
  const fewest = digitCountIn(options, "minimumFractionDigits", 0, mostFractionDigits, 0);
  const usual = Math.max(fewest, usualPlaces);
  const most = digitCountIn(options, "maximumFractionDigits", fewest, mostFractionDigits, usual);
  return {
    minimumIntegerDigits: digitCountIn(options, "minimumIntegerDigits", 1, mostIntegerDigits, 1),
    minimumFractionDigits: fewest,
    maximumFractionDigits: most,
  };
}

/** As text without a sign. Digits in a string count even where a number has no room for them. */
function magnitudeOf(given, value) {
  const isDecimal = typeof given === "string" && /^-?\d+(\.\d+)?$/.test(given);
  return `${isDecimal ? given : value}`.replace(/^-/, "");
}

class NumberFormat {
  static locales = ownLocale;
  static options = {
    maximumSignificantDigits: [],
    minimumSignificantDigits: [],
    notation: ["standard"],
    numberingSystem: ["latn"],
    roundingIncrement: [1],
    roundingMode: ["halfExpand"],
    roundingPriority: ["auto"],
    signDisplay: ["auto"],
    style: Object.keys(styles),
    trailingZeroDisplay: ["auto"],
    useGrouping: ["always", "auto", false, true],
  };

  #options;

  constructor(locales, options = {}) {
    requireSupported(NumberFormat, locales, options);
    const { style = "decimal", useGrouping = "auto" } = options;
    const digits = digitCountsIn(options, styles[style].fractionDigits);
    this.#options = { locale, style, useGrouping, ...digits };
  }

  #digitsOf(magnitude) {
    const { style, useGrouping, minimumIntegerDigits, minimumFractionDigits } = this.#options;
    const places = this.#options.maximumFractionDigits;
    const scaled = scale(magnitude, places + styles[style].exponent);
    const digits = `${scaled}`.padStart(places + minimumIntegerDigits, "0");
    const whole = digits.slice(0, digits.length - places);
    const fraction = digits
      .slice(whole.length)
      .replace(/0+$/, "")
      .padEnd(minimumFractionDigits, "0");
    const grouped = useGrouping ? whole.replace(/\B(?=(\d{3})+$)/g, ",") : whole;
    return fraction === "" ? grouped : `${grouped}.${fraction}`;
  }

  /** It is bound, for `map`. */
  format = (given) => {
    const value = typeof given === "bigint" ? given : Number(given);
    const isNegative = value < 0 || Object.is(value, -0);
    const magnitude = magnitudeOf(given, value);
    const special = { NaN: "NaN", Infinity: "∞" }[magnitude];
    const { suffix } = styles[this.#options.style];
    return `${isNegative ? "-" : ""}${special ?? this.#digitsOf(magnitude)}${suffix}`;
  };

  resolvedOptions() {
    return { ...this.#options };
  }
}

Object.assign(
  NumberFormat.prototype,
  refusals("Intl.NumberFormat", "formatRange formatRangeToParts formatToParts"),
);

module.exports = { NumberFormat };
