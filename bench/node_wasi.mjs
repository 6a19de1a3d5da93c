// node node_wasi.mjs [--dir HOST::GUEST]... MODULE [ARGUMENT]...
// Runs a WASI command on Node's own WASI, with no Emscripten glue.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const preopens = {};
while (args[0] === "--dir") {
  const [host, guest] = args.splice(0, 2)[1].split("::");
  preopens[guest] = host;
}

const wasi = new WASI({ version: "preview1", args, preopens });
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), wasi.getImportObject());
process.exit(wasi.start(instance));
