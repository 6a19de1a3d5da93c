// log_search ROUNDS: matches, searches and rewrites a web server's log with std::regex.

#include <map>
#include <regex>
#include <string>
#include <vector>

#include "workload.h"

namespace {

constexpr int line_count = 100;

class LogWriter {
 public:
  std::string line() {
    std::string text = number(256);
    for (int i = 0; i < 3; ++i) {
      text += "." + number(256);
    }
    text += " [2024-" + one_of({"01", "06", "11"});
    text += "-1" + number(10);
    text += "] \"" + one_of({"GET", "GET", "POST", "DELETE", "BREW"});
    text += " /" + one_of({"images/Logo", "api/v2/users", "docs/index", "Shop/basket"});
    text += one_of({".PNG", ".html", ".jpeg", "?id=", "?user=ada@example.org&page="});
    text += number(10000);
    text += "\" " + one_of({"200", "200", "304", "404", "500"});
    return text + " " + number(100000);
  }

 private:
  std::string number(uint32_t limit) { return std::to_string(next_random(&random_) % limit); }

  std::string one_of(std::initializer_list<const char*> words) {
    return words.begin()[next_random(&random_) % words.size()];
  }

  uint32_t random_ = 1;
};

class LogReader {
 public:
  void read(const std::string& line) {
    enum Group { method = 3, status = 5, bytes = 6 };
    if (std::smatch fields; std::regex_match(line, fields, request_)) {
      totals_[fields.str(method) + fields.str(status)] += std::stoi(fields.str(bytes));
    }
    totals_["images"] += std::regex_search(line, image_) ? 1 : 0;
    const std::sregex_iterator end;
    for (std::sregex_iterator each(line.begin(), line.end(), parameter_); each != end; ++each) {
      totals_[each->str(1)] += each->length(2);
    }
    totals_["redacted"] += std::regex_replace(line, mail_address_, "someone@$1").size();
  }

  uint32_t checksum() const {
    uint32_t checksum = 0;
    for (const auto& [name, total] : totals_) {
      checksum = fold(checksum, name.size() + total);
    }
    return checksum;
  }

 private:
  std::regex request_{
      R"re((\d{1,3}(?:\.\d{1,3}){3}) \[([-0-9]+)\] "(GET|POST|DELETE) ([^"]*)" (\d{3}) (\d+))re"};
  std::regex image_{R"(\.(png|gif|jpe?g))", std::regex::icase};
  std::regex parameter_{R"([?&](\w+)=([^&"]*))"};
  std::regex mail_address_{R"([a-z]+@([a-z]+\.[a-z]+))"};
  std::map<std::string, uint32_t> totals_;
};

}  // namespace

int main(int argc, char** argv) {
  const int rounds = number_argument(argc, argv, 1);
  LogWriter writer;
  uint32_t checksum = 0;
  for (int round = 0; round < rounds; ++round) {
    LogReader reader;
    for (int i = 0; i < line_count; ++i) {
      reader.read(writer.line());
    }
    checksum = fold(checksum, reader.checksum());
  }
  printf("%08x\n", checksum);
}
