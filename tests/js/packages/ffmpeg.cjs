// FFmpeg: fails on a damaged file, then encodes a test pattern and decodes it again.
const fs = require("node:fs");

// It was built for a web worker.
globalThis.self = { location: { href: __filename } };
const createCore = require("@ffmpeg/core");

createCore({ wasmBinary: fs.readFileSync(require.resolve("@ffmpeg/core/wasm")) }).then((core) => {
  const ffmpeg = (command) => {
    console.log("status", core.exec(...command.split(" ")));
    core.reset();
  };
  core.FS.writeFile("damaged.mp4", "This is no film.");
  ffmpeg("-i damaged.mp4 out.avi");
  ffmpeg("-f lavfi -i testsrc=duration=1:size=320x240:rate=25 -c:v libx264 film.mp4");
  ffmpeg("-i film.mp4 -f md5 sum.txt");
  console.log(core.FS.readFile("sum.txt", { encoding: "utf8" }).trim());
});
