// `stream`, which is Node's own code as the kept library publishes it.
"use strict";

module.exports = require("kept/readable-stream/lib/stream.js");
