// URL and URLSearchParams, from the kept library.
"use strict";

const { URL, URLSearchParams } = require("kept/whatwg-url/index.js");

module.exports = { URL, URLSearchParams };
