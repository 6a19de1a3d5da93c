// json_errors ROUNDS: nlohmann/json on short messages that are cut off, garbled or mistyped.

#include <nlohmann/json.hpp>
#include <string>

#include "workload.h"

namespace {

NOINLINE int handle(const std::string& message) {
  try {
    const nlohmann::json request = nlohmann::json::parse(message);
    return request.at("args").at(1).get<int>();
  } catch (const nlohmann::json::exception& error) {
    return error.id;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string messages[] = {
      R"({"id": 7, "args": [1, )", R"({"id": 7, "args": [1 2]})", R"({"id": tru})", R"({"id": 7})",
      R"({"args": [1]})",          R"({"args": [1, "two"]})"};
  const int rounds = number_argument(argc, argv, 1);
  uint32_t random = 1;
  uint32_t checksum = 0;
  for (int round = 0; round < rounds; ++round) {
    checksum = fold(checksum, handle(messages[next_random(&random) % std::size(messages)]));
  }
  printf("%08x\n", checksum);
}
