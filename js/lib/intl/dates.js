// `Intl.DateTimeFormat` and the methods of Date that follow the locale, in UTC and in the local time
// zone. Of that, only the offset is known.
"use strict";

const { refusals } = require("../core/errors.js");
const { Date, realNow } = require("../core/real_date.js");
const { locale } = require("./locale.js");
const { ownLocale, refuse, requireSupported } = require("./options.js");

const minutesInHour = 60;
const millisecondsInMinute = 60_000;
const hoursOnClock = 12;

const names = {
  weekday: "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" "),
  month: `January February March April May June July August September October November
    December`.split(/\s+/),
};
const lengthsOfNames = { long: Infinity, short: 3, narrow: 1 };
const dateFields = ["weekday", "year", "month", "day"];
const timeFields = ["hour", "minute", "second"];
const fields = [...dateFields, ...timeFields];
/** The sets of fields that `layoutOf` arranges as Node does. */
const datesWithTime = [
  "",
  "month day",
  "year month day",
  "weekday month day",
  "weekday year month day",
  "weekday",
];
const datesAlone = [...datesWithTime, "year", "month", "day", "year month"];
const times = ["hour", "hour minute", "hour minute second", "minute second"];
const forms = ["numeric", "2-digit"];
const namesOfUtc = ["UTC", "utc", "Etc/UTC", "GMT"];
const wholeDate = { year: "numeric", month: "numeric", day: "numeric" };
const wholeTime = { hour: "numeric", minute: "numeric", second: "numeric" };

function twoDigits(number) {
  return `${number}`.padStart(2, "0").slice(-2);
}

/** @param {number} offset In minutes ahead of UTC. */
function partsOfOffset(offset) {
  const minutes = Math.abs(offset) % minutesInHour;
  return { isAhead: offset > 0, hours: (Math.abs(offset) - minutes) / minutesInHour, minutes };
}

function offsetInDigits(offset) {
  const { isAhead, hours, minutes } = partsOfOffset(offset);
  return `${isAhead ? "+" : "-"}${twoDigits(hours)}:${twoDigits(minutes)}`;
}

/** A zone that has the present offset. The names in Etc/ have the opposite sign. */
function localZone() {
  const offset = -new Date().getTimezoneOffset();
  const { isAhead, hours, minutes } = partsOfOffset(offset);
  if (minutes !== 0) {
    return offsetInDigits(offset);
  }
  return hours === 0 ? "UTC" : `Etc/GMT${isAhead ? "-" : "+"}${hours}`;
}

function nameOfOffset(offset) {
  const { isAhead, hours, minutes } = partsOfOffset(offset);
  const rest = minutes === 0 ? "" : `:${twoDigits(minutes)}`;
  return offset === 0 ? "UTC" : `GMT${isAhead ? "+" : "-"}${hours}${rest}`;
}

/** @returns {Record<string, string>} Each field that the options ask for. */
function textsOf(date, offset, options) {
  const shown = new Date(date.getTime() + offset * millisecondsInMinute);
  const [year, hour] = [shown.getUTCFullYear(), shown.getUTCHours()];
  const numbers = {
    weekday: shown.getUTCDay() + 1,
    // There is no year 0.
    year: year > 0 ? year : 1 - year,
    month: shown.getUTCMonth() + 1,
    day: shown.getUTCDate(),
    hour: options.hour12 ? hour % hoursOnClock || hoursOnClock : hour,
    minute: shown.getUTCMinutes(),
    second: shown.getUTCSeconds(),
  };
  const textOf = (field) => {
    const [form, number] = [options[field], numbers[field]];
    if (form in lengthsOfNames) {
      return names[field][number - 1].slice(0, lengthsOfNames[form]);
    }
    const isPadded = { hour: !options.hour12, minute: true, second: true }[field];
    return form === "2-digit" || isPadded ? twoDigits(number) : `${number}`;
  };
  return {
    ...Object.fromEntries(fields.map((field) => [field, options[field] && textOf(field)])),
    dayPeriod: options.hour && options.hour12 && (hour < hoursOnClock ? "AM" : "PM"),
    timeZoneName: options.timeZoneName && nameOfOffset(offset),
  };
}

function hasLayout(options) {
  const [date, time] = [dateFields, timeFields].map((some) =>
    some.filter((field) => options[field]).join(" "),
  );
  return time === ""
    ? datesAlone.includes(date)
    : datesWithTime.includes(date) && times.includes(time);
}

/** The fields in their order, each with what stands before it unless it is the first. */
function layoutOf({ day, hour, minute, month, timeZoneName }) {
  const hasName = month in lengthsOfNames;
  const afterDate = month === "long" ? " at " : ", ";
  const beforeTime = month || !hour || timeZoneName ? afterDate : " ";
  return {
    weekday: "",
    month: ", ",
    day: hasName ? " " : "/",
    year: hasName ? (day ? ", " : " ") : "/",
    hour: beforeTime,
    minute: hour ? ":" : beforeTime,
    second: ":",
    dayPeriod: " ",
    timeZoneName: hour || minute ? " " : afterDate,
  };
}

class DateTimeFormat {
  static locales = ownLocale;
  static options = {
    calendar: ["gregory"],
    dateStyle: [],
    day: forms,
    dayPeriod: [],
    era: [],
    fractionalSecondDigits: [],
    hour: forms,
    hourCycle: ["h12", "h23"],
    minute: forms,
    month: [...forms, ...Object.keys(lengthsOfNames)],
    numberingSystem: ["latn"],
    second: forms,
    timeStyle: [],
    timeZone: [...namesOfUtc, localZone()],
    timeZoneName: ["short"],
    weekday: Object.keys(lengthsOfNames),
    year: forms,
  };

  #options;
  #isLocal;

  constructor(locales, options = {}) {
    requireSupported(DateTimeFormat, locales, options);
    const given = fields.filter((field) => options[field]);
    if (!hasLayout(options)) {
      refuse(DateTimeFormat, `the fields '${given.join(" ")}'`);
    }
    this.#isLocal = !namesOfUtc.includes(options.timeZone);
    this.#options = {
      ...options,
      ...(given.length === 0 && wholeDate),
      locale,
      calendar: "gregory",
      numberingSystem: "latn",
      timeZone: this.#isLocal ? localZone() : "UTC",
      hour12: options.hour12 ?? options.hourCycle !== "h23",
    };
  }

  formatToParts(time = realNow()) {
    const date = new Date(Number(time));
    if (Number.isNaN(date.getTime())) {
      throw new RangeError("Invalid time value");
    }
    const texts = textsOf(date, this.#isLocal ? -date.getTimezoneOffset() : 0, this.#options);
    return Object.entries(layoutOf(this.#options))
      .filter(([type]) => texts[type])
      .flatMap(([type, before]) => [
        { type: "literal", value: before },
        { type, value: texts[type] },
      ])
      .slice(1);
  }

  /** It is bound, for `map`. */
  format = (time) =>
    this.formatToParts(time)
      .map(({ value }) => value)
      .join("");

  resolvedOptions() {
    return { ...this.#options };
  }
}

Object.assign(
  DateTimeFormat.prototype,
  refusals("Intl.DateTimeFormat", "formatRange formatRangeToParts"),
);

/** The `defaults` apply unless the options have one of the `ownFields`. */
function localTextOf(ownFields, defaults) {
  return (date, locales, options = {}) => {
    if (Number.isNaN(date.getTime())) {
      return "Invalid Date";
    }
    const hasOwn = ownFields.some((field) => options[field]);
    return new DateTimeFormat(locales, { ...options, ...(!hasOwn && defaults) }).format(date);
  };
}

const localTexts = {
  toLocaleString: localTextOf(fields, { ...wholeDate, ...wholeTime }),
  toLocaleDateString: localTextOf(dateFields, wholeDate),
  toLocaleTimeString: localTextOf(timeFields, wholeTime),
};

/** What ends a date's `toString`. */
function zoneInBrackets(date) {
  const offset = -date.getTimezoneOffset();
  if (Number.isNaN(offset)) {
    return "";
  }
  return offset === 0 ? " (Coordinated Universal Time)" : ` (GMT${offsetInDigits(offset)})`;
}

module.exports = { DateTimeFormat, localTexts, zoneInBrackets };
