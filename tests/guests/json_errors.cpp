// nlohmann/json on broken input: every kind of error that it throws, from deep in its templates.

#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

namespace {

using nlohmann::json;

template <typename Body>
void report(Body body) {
  try {
    std::puts(json(body()).dump().c_str());
  } catch (const json::parse_error& error) {
    std::printf("at byte %zu: %s\n", error.byte, error.what());
  } catch (const json::exception& error) {
    std::puts(error.what());
  }
}

// Parses the document cut short at each byte, and with each byte overwritten.
void damage_everywhere(const std::string& document) {
  std::map<int, int> count_by_error;
  for (size_t position = 0; position < document.size(); ++position) {
    for (const char* replacement : {"", "\"", "}", "9e999", "\xff"}) {
      const std::string rest = *replacement != '\0' ? document.substr(position + 1) : "";
      try {
        json::parse(document.substr(0, position) + replacement + rest).at("tags").at(1).get<int>();
        ++count_by_error[0];
      } catch (const json::exception& error) {
        ++count_by_error[error.id];
      }
    }
  }
  for (const auto& [error, count] : count_by_error) {
    std::printf("error %d: %d times\n", error, count);
  }
}

}  // namespace

int main() {
  const std::string document =
      R"({"name": "caf\u00e9", "tags": [1, 22, {"deep": [[true, null]]}], "ratio": -1.5e3})";
  for (const char* text : {"", "[1, 2", R"({"a" 1})", R"("\ud800")", "[tru]", "1e999", "[] []"}) {
    report([=] { return json::parse(text); });
  }

  const json value = json::parse(document);
  report([&] { return value; });
  report([&] { return value.at("absent"); });
  report([&] { return value.at("name").get<int>(); });
  report([&] { return value.at(json::json_pointer("/tags/2/deep/7")); });
  report([&] { return value.patch(R"([{"op": "test", "path": "/ratio", "value": 0}])"_json); });
  report([] { return json::from_cbor(std::string("\x82\x01")); });
  damage_everywhere(document);
}
