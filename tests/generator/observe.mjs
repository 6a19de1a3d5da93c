// Observes modules on Node as observation.cpp does on Backstop, but without the details.
//
// Usage: node observe.mjs JOBS.json
// JOBS is a list of {path, exports}. The output is a JSON list with one text for each.
import { readFileSync } from "node:fs";

const roundArguments = [0, 5, -1234567];

function showValue(value) {
  if (typeof value === "function") {
    return "ref.func";
  }
  if (typeof value === "bigint" || value === null) {
    return `${value}`;
  }
  if (Number.isNaN(value)) {
    return "nan";
  }
  if (Number.isInteger(value) && Math.abs(value) < 2 ** 32 && !Object.is(value, -0)) {
    return `${value}`;
  }
  return `bits:${new BigUint64Array(Float64Array.of(value).buffer)[0].toString(16)}`;
}

function show(values) {
  return [values ?? []].flat().map((value) => ` ${showValue(value)}`).join("");
}

function hash(buffer) {
  const mix = (state, word) => Math.imul(state ^ word, 0x01000193);
  return new Uint32Array(buffer).reduce(mix, 0x811c9dc5) >>> 0;
}

function showFailure(error) {
  if (error instanceof WebAssembly.Exception) {
    return " exception";
  }
  if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) {
    return " trap";
  }
  throw error;
}

function makeImports(module, lines, getExports) {
  const tag = new WebAssembly.Tag({ parameters: ["i32"] });
  const behaviours = {
    echo: (...values) => (values.length === 1 ? values[0] : values),
    raise: (value) => {
      if (value & 1) {
        throw new WebAssembly.Exception(tag, [value]);
      }
      return value;
    },
    reenter: (value) => getExports().callback(value),
    "table-get": () => null,
  };
  const imports = {};
  for (const { module: group, name, kind } of WebAssembly.Module.imports(module)) {
    const logged = (...values) => {
      lines.push(`host ${name}:${show(values)}`);
      return name in behaviours ? behaviours[name](...values) : "0";
    };
    imports[group] ??= {};
    imports[group][name] = kind === "tag" ? tag : logged;
  }
  return imports;
}

function callExport(callee, argument) {
  try {
    // A string converts to every number type, i64 included.
    return show(callee(...Array(callee.length).fill(`${argument}`)));
  } catch (error) {
    return showFailure(error);
  }
}

function observe(job) {
  const lines = [];
  const module = new WebAssembly.Module(readFileSync(job.path));
  let exports;
  try {
    exports = new WebAssembly.Instance(module, makeImports(module, lines, () => exports)).exports;
  } catch (error) {
    return [...lines, `instantiate:${showFailure(error)}`];
  }
  for (const argument of roundArguments) {
    for (const name of job.exports.filter((name) => typeof exports[name] === "function")) {
      const outcome = callExport(exports[name], argument);
      lines.push(`call ${name}(${argument}):${outcome}`);
    }
  }
  for (const name of job.exports) {
    const item = exports[name];
    if (item instanceof WebAssembly.Global) {
      lines.push(`${name}:${show(item.value)}`);
    } else if (item instanceof WebAssembly.Memory) {
      lines.push(`${name}: ${item.buffer.byteLength} bytes, hash ${hash(item.buffer)}`);
    }
  }
  return lines;
}

const jobs = JSON.parse(readFileSync(process.argv[2], "utf8"));
console.log(JSON.stringify(jobs.map((job) => observe(job).join("\n"))));
