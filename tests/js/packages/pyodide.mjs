// Python: the standard library, calls in both directions, and an exception in each.
import { loadPyodide } from "pyodide";

const pyodide = await loadPyodide();
console.log(
  pyodide.runPython(`
import json, re
from fractions import Fraction
json.dumps({"sum": str(sum(Fraction(1, n) for n in range(1, 20))), "words": re.findall(r"\\w+", "a b")})`),
);

try {
  pyodide.runPython("1 / 0");
} catch (error) {
  console.log(error.type);
}

pyodide.globals.set("fail", () => {
  throw new RangeError("from JavaScript");
});
await pyodide.runPythonAsync(`
import asyncio
await asyncio.sleep(0.01)
try:
    fail()
except Exception as error:
    print(error)`);
