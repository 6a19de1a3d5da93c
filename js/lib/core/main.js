// The life of a thread: sets up the globals, runs the script or the worker, and then the events.
"use strict";

const native = require("../native.js");
const process = require("../node/process.js");
const { defineLazily } = require("./lazy.js");
const loop = require("./loop.js");

exports.run = () => {
  require("./real_date.js");
  require("./error_classes.js");
  require("./language.js");
  require("./globals.js");
  if (process.env.NODE_OPTIONS) {
    require("./node_options.js").apply(process.env.NODE_OPTIONS);
  }
  defineLazily(globalThis, { ξ: () => require("./idioms.js").functions }, false);
  native.setRewriteRules(() => require("./idioms.js").rules);
  native.setModuleLoader(() => require("../modules/esm.js"));
  loop.runCallback(() => {
    if (native.control) {
      require("./worker_start.js").start();
    } else {
      require("../modules/commonjs.js").runMain(process.argv[1]);
    }
  });
  do {
    loop.run();
    loop.runCallback(() => process.emit("beforeExit", process.exitCode ?? 0));
  } while (loop.isAlive());
  loop.runCallback(() => {
    require("../modules/commonjs.js").noteUnfinishedMain();
    process.exit();
  });
  // A listener for the exit has thrown, and that has been handled.
  process.exit();
};
