// What Clang compiles in its benchmark: a small file that includes a few standard headers.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

std::vector<std::string> most_frequent_first(const std::vector<std::string>& words) {
  std::map<std::string, int> counts;
  for (const std::string& word : words) {
    ++counts[word];
  }
  std::vector<std::string> sorted;
  for (const auto& [word, count] : counts) {
    sorted.push_back(word);
  }
  std::sort(sorted.begin(), sorted.end(),
            [&](const auto& left, const auto& right) { return counts[left] > counts[right]; });
  return sorted;
}
