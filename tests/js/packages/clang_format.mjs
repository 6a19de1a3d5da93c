// clang-format, through embind: refuses a style, and formats in another.
import { format } from "@wasm-fmt/clang-format";

const source = "template<class T>T twice(T x){if(x){return x+x;}return T{};}\n";

try {
  format(source, "twice.cc", "{BasedOnStyle: Absent}");
} catch (error) {
  console.log(error.message);
}
console.log(
  format(source, "twice.cc", JSON.stringify({ BasedOnStyle: "Chromium", IndentWidth: 4 })),
);
