#include "emscripten/program/script.h"

#include <backstop/error.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "emscripten/program/embedded_module.h"
#include "emscripten/program/scanner.h"

namespace backstop::emscripten {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t max_script_size = uintmax_t{256} << 20;

// Calls `visit(before, after)` for each occurrence of `marker`. The search goes on where the
// visitor leaves the scanner, so no text is read twice.
template <typename Visitor>
void for_each_occurrence(std::string_view text, std::string_view marker, const Visitor& visit) {
  for (size_t position = text.find(marker); position != npos; position = text.find(marker)) {
    Scanner after{text.substr(position + marker.size())};
    visit(text.substr(0, position), after);
    text = after.rest();
  }
}

// JavaScript's name for a C symbol has one more leading underscore.
std::string symbol_of(std::string_view identifier) {
  return std::string{identifier.substr(identifier.starts_with('_') ? 1 : 0)};
}

// Reads `{short: identifier, ...}`.
void read_import_object(Scanner& scanner, NameMap& names) {
  if (!scanner.accept("=") || !scanner.accept("{")) {
    return;
  }
  do {
    const std::string_view key = scanner.name();
    if (key.empty() || !scanner.accept(":")) {
      return;
    }
    names.emplace(key, symbol_of(scanner.name()));
    // Threaded builds of 3.1.x have `wasmMemory || Module["wasmMemory"]`.
    if (scanner.accept("||") && scanner.accept("Module[") && !scanner.name().empty()) {
      scanner.accept("]");
    }
  } while (scanner.accept(","));
}

std::string_view without_trailing(std::string_view text, std::string_view characters) {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

// The target of the assignment with which `text` ends: `x =` or `Module["x"] =`. Empty if none.
std::string_view assigned_identifier(std::string_view text) {
  text = without_trailing(text, whitespace);
  if (!text.ends_with('=')) {
    return {};
  }
  text.remove_suffix(1);
  text = without_trailing(without_trailing(text, whitespace), "]\"'");
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_name_character);
  return text.substr(text.rend() - start);
}

// Whether `text` ends with `] = name`, or `] = BigInt(name`.
bool ends_with_stored_object(std::string_view text) {
  constexpr std::string_view conversion = "BigInt(";
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_name_character);
  text = text.substr(0, text.rend() - start);
  text.remove_suffix(text.ends_with(conversion) ? conversion.size() : 0);
  text = without_trailing(text, whitespace);
  return text.ends_with("]=");
}

// Reads the `["short"]` after the exports object, and sees what is done with it.
void read_export_use(std::string_view before, Scanner& after, NameMap& names) {
  if (!after.accept("[")) {
    return;
  }
  const std::string_view key = after.name();
  if (key.empty() || !after.accept("]")) {
    return;
  }
  if (const std::string_view identifier = assigned_identifier(before); !identifier.empty()) {
    names.insert_or_assign(std::string{key}, symbol_of(identifier));
  } else if (before.ends_with("registerTLSInit(") || before.ends_with("registerTlsInit(") ||
             before.ends_with("tlsInitFunctions.push(")) {
    names.emplace(key, "_emscripten_tls_init");
  } else if (before.ends_with("addOnInit(") || (after.accept("(") && after.accept(")"))) {
    // Only the constructors are called without being given a name.
    names.emplace(key, "__wasm_call_ctors");
  }
}

}  // namespace

Script Script::read(const std::string& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (!error && size > max_script_size) {
    error = std::make_error_code(std::errc::file_too_large);
  }
  std::string text(error ? 0 : size, '\0');
  if (!error && !std::ifstream{path, std::ios::binary}.read(text.data(), std::ssize(text))) {
    error = {errno, std::generic_category()};
  }
  if (error) {
    throw InvalidModule{fmt::format("cannot read {}: {}", printable(path), error.message())};
  }
  return {path, std::move(text)};
}

std::optional<std::vector<uint8_t>> Script::extract_module() try {
  std::optional<EmbeddedModule> module = find_embedded_module(text_);
  if (!module) {
    return std::nullopt;
  }
  text_.erase(module->spelling.data() - text_.data(), module->spelling.size());
  answers_ = std::make_shared<Answers>();
  return std::move(module->bytes);
} catch (const BadLiteral& error) {
  throw InvalidModule{fmt::format("the module inside {} {}", printable(path_), error.what())};
}

std::vector<std::string> Script::module_names() const {
  constexpr std::string_view extension = ".wasm";
  std::vector<std::string> names;
  for_each_occurrence(text_, extension, [&](std::string_view before, const Scanner& after) {
    const size_t start = before.find_last_of("/\"'`") + 1;
    if (!after.rest().empty() && is_quote(after.rest().front()) && start < before.size()) {
      names.push_back(std::string{before.substr(start)}.append(extension));
    }
  });
  return names;
}

uint32_t Script::last_offset_after(std::string_view marker) const {
  std::string_view body = text().substr(std::min(text_.find(marker), text_.size()));
  body = body.substr(0, body.find('}'));
  uint32_t last = 0;
  for_each_occurrence(body, "buf", [&](std::string_view /*before*/, Scanner& after) {
    after.accept(")");
    if (after.accept("+")) {
      after.accept("(");
      last = std::max(last, after.number().value_or(0));
    }
  });
  return last;
}

uint32_t Script::last_offset_after_field(std::string_view field) const {
  uint32_t last = 0;
  for_each_occurrence(text_, field, [&](std::string_view before, Scanner& after) {
    if (!ends_with_stored_object(before)) {
      return;
    }
    const std::string_view body = after.rest().substr(0, after.rest().find('}'));
    after = Scanner{after.rest().substr(body.size())};
    for_each_occurrence(body, "+", [&](std::string_view /*before*/, Scanner& sum) {
      if (const auto offset = sum.number(); offset && sum.accept(">>")) {
        last = std::max(last, *offset);
      }
    });
  });
  return last;
}

bool Script::contains(std::string_view part) const {
  return remember(fmt::format("contains {}", part), [&] { return text_.find(part) != npos; });
}

std::optional<uint32_t> Script::address_of(std::string_view symbol) const {
  return remember(fmt::format("address of {}", symbol), [&] { return search_address_of(symbol); });
}

std::optional<uint32_t> Script::search_address_of(std::string_view symbol) const {
  std::optional<uint32_t> address;
  // It is a number, perhaps after `Module["name"] =`, or a WebAssembly.Global that is made of a
  // description and a number.
  for_each_occurrence(text_, fmt::format("var _{}", symbol), [&](auto /*before*/, Scanner& after) {
    if (after.accept("=") && after.accept("new WebAssembly.Global(")) {
      after = Scanner{after.rest().substr(std::min(after.rest().find('}'), after.rest().size()))};
      after.accept("}");
      after.accept(",");
    }
    if (after.accept("Module[") && !after.name().empty() && after.accept("]")) {
      after.accept("=");
    }
    address = address ? address : after.number();
  });
  // Closure leaves only the property of Module.
  for_each_occurrence(text_, fmt::format("._{}=", symbol), [&](auto /*before*/, Scanner& after) {
    address = address ? address : after.number();
  });
  return address;
}

std::optional<uint32_t> Script::thread_stack_size() const {
  uint32_t size = 0;
  for_each_occurrence(text_, "_emscripten_thread_init(", [&](auto /*before*/, Scanner& after) {
    constexpr int arguments_before = 4;
    constexpr size_t longest_argument = 256;
    for (int skipped = 0; skipped < arguments_before; ++skipped) {
      const size_t comma = after.rest().substr(0, longest_argument).find_first_of(",)");
      after = Scanner{after.rest().substr(comma == npos ? 0 : comma)};
      if (!after.accept(",")) {
        return;
      }
    }
    size = std::max(size, after.number().value_or(0));
  });
  for_each_occurrence(text_, "_default_pthread_stack_size()", [&](auto /*before*/, Scanner& after) {
    if (after.accept("{") && after.accept("return")) {
      size = after.number().value_or(0);
    }
  });
  // After Closure the call reads `x(a,!b,1,!c,SIZE,!1)`.
  if (size == 0 && contains("\"spawnThread\"")) {
    for_each_occurrence(text_, "1,!", [&](std::string_view before, Scanner& after) {
      if (without_trailing(before, whitespace).ends_with(',') && !after.name().empty() &&
          after.accept(",")) {
        const std::optional<uint32_t> number = after.number();
        size = number && after.accept(",") && after.accept("!1)") ? *number : size;
      }
    });
  }
  return size == 0 ? std::nullopt : std::optional{size};
}

NameMap Script::import_names() const {
  NameMap names;
  for (const std::string_view object : {"wasmImports", "asmLibraryArg"}) {
    for_each_occurrence(text_, object, [&](std::string_view /*before*/, Scanner& after) {
      read_import_object(after, names);
    });
  }
  return names;
}

NameMap Script::export_names() const {
  NameMap names;
  for (const std::string_view object : {"wasmExports", R"(Module["asm"])"}) {
    for_each_occurrence(text_, object, [&](std::string_view before, Scanner& after) {
      read_export_use(before, after, names);
    });
  }
  return names;
}

bool Script::uses_host_files() const {
  // This message survives minification.
  return contains("NODERAWFS is currently only supported");
}

bool Script::aborts_without_memory() const {
  return contains("abortOnCannotGrowMemory") || contains(R"(("OOM"))") ||
         contains("bytes (OOM). Either");
}

}  // namespace backstop::emscripten
