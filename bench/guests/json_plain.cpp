// json_plain ROUNDS: nlohmann/json writes, parses, queries and copies a valid document.

#include <nlohmann/json.hpp>
#include <string>

#include "workload.h"

namespace {

using nlohmann::json;

json make_orders(int count) {
  uint32_t random = 1;
  json orders = json::array();
  for (int id = 0; id < count; ++id) {
    json order = {{"id", id}, {"paid", id % 3 == 0}, {"note", "line one\n\"caf\u00e9\""}};
    order["customer"] = "customer-" + std::to_string(next_random(&random) % 500);
    for (uint32_t line = next_random(&random) % 5; line < 5; ++line) {
      const double price = next_random(&random) % 100000 / 100.0;
      order["lines"].push_back({{"price", price}, {"quantity", line + 1}});
    }
    orders.push_back(std::move(order));
  }
  return orders;
}

uint32_t total_cents(const json& orders) {
  double total = 0;
  for (const json& order : orders) {
    for (const json& line : order.at("lines")) {
      total += line.at("price").get<double>() * line.at("quantity").get<int>();
    }
  }
  return static_cast<uint32_t>(total * 100);
}

}  // namespace

int main(int argc, char** argv) {
  const int rounds = number_argument(argc, argv, 1);
  json orders = make_orders(1000);
  uint32_t checksum = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::string text = orders.dump(round % 2 == 0 ? -1 : 2);
    const json parsed = json::parse(text);
    checksum = fold(fold(checksum, text.size()), total_cents(parsed) + (parsed == orders));
    orders = parsed;
  }
  printf("%08x\n", checksum);
}
