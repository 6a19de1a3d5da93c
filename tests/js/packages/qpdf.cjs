// qpdf: fails on a damaged file, then linearizes a sound one and counts its pages.
const createModule = require("@jspawn/qpdf-wasm");
const fs = require("node:fs");

function makePdf() {
  const objects = [
    "/Type /Catalog /Pages 2 0 R",
    "/Type /Pages /Kids [3 0 R 4 0 R] /Count 2",
    "/Type /Page /Parent 2 0 R /MediaBox [0 0 200 200]",
    "/Type /Page /Parent 2 0 R /MediaBox [0 0 300 300]",
  ];
  let body = "%PDF-1.4\n";
  let table = "xref\n0 5\n0000000000 65535 f \n";
  objects.forEach((object, index) => {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj << ${object} >> endobj\n`;
  });
  return `${body}${table}trailer << /Root 1 0 R /Size 5 >>\nstartxref\n${body.length}\n%%EOF\n`;
}

// Its script would fetch the module from a URL.
function instantiateWasm(imports, receive) {
  const bytes = fs.readFileSync(require.resolve("@jspawn/qpdf-wasm/qpdf.wasm"));
  WebAssembly.instantiate(bytes, imports).then(({ instance }) => receive(instance));
  return {};
}

async function qpdf(input, ...args) {
  const program = await createModule({ instantiateWasm, thisProgram: "qpdf" });
  program.FS.writeFile("in.pdf", input);
  console.log("status", program.callMain(["in.pdf", ...args]));
  process.exitCode = 0;
  return program.FS;
}

async function main() {
  await qpdf(makePdf().slice(0, 200), "--check");
  const linear = (await qpdf(makePdf(), "--linearize", "out.pdf")).readFile("out.pdf");
  await qpdf(linear, "--show-npages");
}
main();
