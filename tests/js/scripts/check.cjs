// What the scripts here share. Each is a list of checks that Node passes too, and runs in a copy of
// this folder in which every .wat file has been assembled.
const fs = require("node:fs");
const path = require("node:path");

/** Runs the checks in turn, and prints "passed" only if all have ended well. */
async function run(checks) {
  for (const [name, check] of Object.entries(checks)) {
    try {
      await check();
    } catch (error) {
      console.error(`failed: ${name}`);
      throw error;
    }
  }
  console.log("passed");
}

function bytesOf(name) {
  return fs.readFileSync(path.join(__dirname, `${name}.wasm`));
}

function instantiate(name, host = {}) {
  return new WebAssembly.Instance(new WebAssembly.Module(bytesOf(name)), { host }).exports;
}

function thrownBy(action) {
  try {
    action();
  } catch (thrown) {
    return thrown;
  }
  throw new Error(`nothing was thrown by ${action}`);
}

module.exports = { bytesOf, instantiate, run, thrownBy };
