// What the parser of URLs needs for a host name. The tables of that library are large, and most
// URLs here name a file.
"use strict";

exports.toASCII = (domain, options) => require("kept/tr46/index.js").toASCII(domain, options);
