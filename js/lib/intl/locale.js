// The one locale that there is.
"use strict";

module.exports = { locale: "en-US" };
