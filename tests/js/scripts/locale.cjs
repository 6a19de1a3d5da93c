// `Intl`, and the methods that follow the locale.
const assert = require("node:assert/strict");
const { run } = require("./check.cjs");

const locale = "en-US";
const time = Date.UTC(2001, 8, 9, 0, 6, 4);

run({
  numbers() {
    const cases = [
      [-1234567.8915, {}, "-1,234,567.892"],
      [1.005, { maximumFractionDigits: 2 }, "1.01"],
      [1e-7, { minimumFractionDigits: 2 }, "0.00"],
      [1e21, { useGrouping: false }, "1000000000000000000000"],
      [7, { minimumIntegerDigits: 2 }, "07"],
      [0.256, { style: "percent" }, "26%"],
      [2n ** 64n, {}, "18,446,744,073,709,551,616"],
      [1.234, { maximumFractionDigits: "2" }, "1.23"],
      [-Infinity, {}, "-∞"],
    ];
    for (const [value, options, expected] of cases) {
      assert.equal(Intl.NumberFormat(locale, options).format(value), expected);
      assert.equal(value.toLocaleString(locale, options), expected);
    }
    const { format } = new Intl.NumberFormat(["tlh", "EN"]);
    assert.equal(format("-12345678901234567890.5"), "-12,345,678,901,234,567,890.5");
    assert.throws(() => new Intl.NumberFormat(locale, { minimumIntegerDigits: 0 }), RangeError);
  },

  dates() {
    const day = { year: "numeric", day: "2-digit" };
    const clock = { hour: "numeric", minute: "numeric", second: "numeric" };
    const cases = [
      [{}, "9/9/2001"],
      [{ ...day, month: "short", weekday: "long" }, "Sunday, Sep 09, 2001"],
      [{ weekday: "short", hour: "numeric" }, "Sun 12 AM"],
      [{ month: "long", day: "numeric", timeZoneName: "short" }, "September 9 at UTC"],
      [
        { month: "long", day: "numeric", minute: "numeric", second: "numeric" },
        "September 9 at 06:04",
      ],
      [{ month: "long", year: "numeric" }, "September 2001"],
      [{ ...day, month: "2-digit", ...clock }, "09/09/2001, 12:06:04 AM"],
      [{ ...clock, hour12: false, timeZoneName: "short" }, "00:06:04 UTC"],
    ];
    for (const [options, expected] of cases) {
      const format = new Intl.DateTimeFormat(locale, { ...options, timeZone: "UTC" });
      assert.equal(format.format(time), expected);
    }
    assert.throws(() => new Intl.DateTimeFormat().format(NaN), RangeError);
  },

  "the methods of a date"() {
    const [date, inUtc] = [new Date(time), { timeZone: "UTC" }];
    assert.equal(date.toLocaleString(locale, inUtc), "9/9/2001, 12:06:04 AM");
    assert.equal(date.toLocaleDateString(locale, inUtc), "9/9/2001");
    assert.equal(date.toLocaleDateString(locale, { ...inUtc, month: "long" }), "September");
    assert.equal(new Date(NaN).toLocaleTimeString(), "Invalid Date");

    // Releases of Emscripten find the zone's name in these two ways.
    const withZone = { ...inUtc, hour12: false, timeZoneName: "short" };
    assert.equal(date.toLocaleTimeString(locale, withZone), "00:06:04 UTC");
    assert.match(date.toTimeString(), /^[\d:]{8} GMT[+-]\d{4} \(.+\)$/);
    assert.equal(Date.parse(`${date}`), time);
    assert.equal(`${new Date(NaN)}`, "Invalid Date");
  },

  "the local time zone has a name"() {
    const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
    const now = new Date();
    const [hour] = new Intl.DateTimeFormat(locale, {
      timeZone,
      hour: "numeric",
      hourCycle: "h23",
    }).formatToParts(now);
    assert.equal(Number(hour.value), now.getHours());
  },

  order() {
    const sorted = ["", "_a", "-a", "10", "9", "a", "A", "á", "à", "ab", "Ab", "áb", "B", "c", "я"];
    assert.deepEqual(sorted.toReversed().sort(new Intl.Collator(locale).compare), sorted);
    assert.equal("a".localeCompare("B", locale), -1);
    assert.equal("a10".localeCompare("a9", locale, { numeric: true }), 1);
    assert.equal("a01".localeCompare("a1", locale, { numeric: true }), 0);
    assert.equal("é".localeCompare("E", locale, { sensitivity: "base" }), 0);
  },

  segments() {
    const clusters = ["a", "e\u0301", "\r\n", "👩🏽‍🚀", "🇳🇴", "🇸🇪", "\u1112\u1161\u11ab", "한"];
    const segments = new Intl.Segmenter().segment(clusters.join(""));
    assert.deepEqual(
      Array.from(segments, ({ segment }) => segment),
      clusters,
    );
    assert.equal(segments.containing(2).index, 1);
  },
});
