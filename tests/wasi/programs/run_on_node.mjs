// node run_on_node.mjs PREOPENS_AS_JSON MODULE [ARGUMENTS...]
// Runs a WASI command on Node, as a reference for tests.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const [preopens, ...args] = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, preopens: JSON.parse(preopens) });
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), wasi.getImportObject());
process.exitCode = wasi.start(instance);
