// `Intl.NumberFormat`, for plain numbers and percentages.
"use strict";

const { locale } = require("./locale.js");

const styles = {
  decimal: { exponent: 0, fractionDigits: 3, suffix: "" },
  percent: { exponent: 2, fractionDigits: 0, suffix: "%" },
};

/**
 * The whole number nearest to `magnitude` times a power of ten. It goes by the shortest decimal
 * form, so that 1.005 is halfway, and rounds halves up.
 */
function scale(magnitude, exponent) {
  const [, whole, fraction = "", power = 0] = /(\d+)(?:\.(\d+))?(?:e(.+))?/.exec(`${magnitude}`);
  const shift = exponent + Number(power) - fraction.length;
  const [digits, factor] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(shift))];
  return shift >= 0 ? digits * factor : (digits + factor / 2n) / factor;
}

class NumberFormat {
  static limits = {
    maximumSignificantDigits: [],
    minimumSignificantDigits: [],
    notation: ["standard"],
    roundingMode: ["halfExpand"],
    signDisplay: ["auto"],
    style: Object.keys(styles),
  };

  #options;

  constructor(_locales, options = {}) {
    const style = Object.hasOwn(styles, options.style) ? options.style : "decimal";
    const {
      useGrouping = "auto",
      minimumIntegerDigits = 1,
      minimumFractionDigits = 0,
      maximumFractionDigits = Math.max(minimumFractionDigits, styles[style].fractionDigits),
    } = options;
    if (!(minimumFractionDigits >= 0 && minimumFractionDigits <= maximumFractionDigits)) {
      throw new RangeError("maximumFractionDigits value is out of range.");
    }
    const digits = { minimumIntegerDigits, minimumFractionDigits, maximumFractionDigits };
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
    const magnitude = isNegative ? -value : value;
    const special = { NaN: "NaN", Infinity: "∞" }[`${magnitude}`];
    const { suffix } = styles[this.#options.style];
    return `${isNegative ? "-" : ""}${special ?? this.#digitsOf(magnitude)}${suffix}`;
  };

  resolvedOptions() {
    return { ...this.#options };
  }
}

module.exports = { NumberFormat };
