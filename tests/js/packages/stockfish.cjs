// Stockfish: refuses an option, and searches a position to a fixed depth.
const script = require.resolve("stockfish/src/stockfish-17.1-lite-single-03e3232.js");

const engine = {
  locateFile: () => script.replace(/\.js$/, ".wasm"),
  listener(line) {
    if (/^(No such|bestmove)/.test(line)) {
      console.log(line);
    }
  },
};

require(script)()(engine).then(() => {
  for (const command of [
    "setoption name Absent value 1",
    "position startpos moves e2e4 e7e5",
    "go depth 15",
  ]) {
    engine.ccall("command", null, ["string"], [command], { async: command.startsWith("go") });
  }
});
