// pack-scripts OUTPUT [NAME FILE]...
// A step of the build. Compiles CommonJS modules and JSON files to bytecode, and writes the C++
// source that defines js::packed_modules (js/engine/packed.h).

#include <quickjs.h>

#include <fstream>
#include <iostream>
#include <memory>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

std::string source_of(const std::string& path) {
  std::ostringstream text;
  if (!(text << std::ifstream{path}.rdbuf())) {
    throw std::runtime_error{"cannot read " + path};
  }
  const std::string start = path.ends_with(".json") ? "module.exports = " : "";
  return "(function (exports, require, module) {" + start + text.str() + "\n})";
}

std::string take_text(JSContext* context, JSValue value) {
  const char* const characters = JS_ToCString(context, value);
  std::string text = characters == nullptr ? "" : characters;
  JS_FreeCString(context, characters);
  JS_FreeValue(context, value);
  return text;
}

std::vector<uint8_t> compile(JSContext* context, const std::string& name, const std::string& path) {
  const std::string source = source_of(path);
  const JSValue code = JS_Eval(context, source.c_str(), source.size(), ("backstop:" + name).c_str(),
                               JS_EVAL_FLAG_COMPILE_ONLY);
  if (JS_IsException(code) != 0) {
    const JSValue error = JS_GetException(context);
    const std::string place = take_text(context, JS_GetPropertyStr(context, error, "stack"));
    throw std::runtime_error{take_text(context, error) + "\n" + place};
  }
  size_t size = 0;
  uint8_t* const bytes = JS_WriteObject(context, &size, code, JS_WRITE_OBJ_BYTECODE);
  std::vector<uint8_t> bytecode(bytes, bytes + size);
  js_free(context, bytes);
  JS_FreeValue(context, code);
  return bytecode;
}

void pack(std::span<char*> modules, std::ostream& out) {
  const std::unique_ptr<JSRuntime, void (*)(JSRuntime*)> runtime{JS_NewRuntime(), JS_FreeRuntime};
  const std::unique_ptr<JSContext, void (*)(JSContext*)> context{JS_NewContext(runtime.get()),
                                                                 JS_FreeContext};
  JS_SetStripInfo(runtime.get(), JS_STRIP_SOURCE);

  out << "#include \"js/engine/packed.h\"\nnamespace backstop::js {\n"
      << "static constexpr PackedModule table[] = {\n";
  for (; modules.size() >= 2; modules = modules.subspan(2)) {
    const std::vector<uint8_t> bytecode = compile(context.get(), modules[0], modules[1]);
    out << "{\"" << modules[0] << "\", {\"" << std::oct;
    for (const unsigned byte : bytecode) {
      out << '\\' << byte;
    }
    out << "\", " << std::dec << bytecode.size() << "}},\n";
  }
  out << "};\nconst std::span<const PackedModule> packed_modules = table;\n}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) {
    throw std::runtime_error{"usage: pack-scripts OUTPUT [NAME FILE]..."};
  }
  std::ostringstream source;
  pack({argv + 2, argv + argc}, source);
  if (!(std::ofstream{argv[1]} << source.str() << std::flush)) {
    throw std::runtime_error{std::string{"cannot write "} + argv[1]};
  }
} catch (const std::exception& error) {
  std::cerr << "pack-scripts: " << error.what() << '\n';
  return 1;
}
