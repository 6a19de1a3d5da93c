// `Date` and its `now` as they were before the script ran, since fake timers replace them.
"use strict";

module.exports = { Date, realNow: Date.now };
