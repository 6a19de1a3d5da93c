// typesetter ROUNDS: breaks prose into justified lines of least raggedness, makes an index, and
// compares the pages with those of the round before, as diff does.

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "prose.h"

namespace {

constexpr size_t text_size = 40000;
constexpr size_t paragraph_words = 150;
constexpr size_t line_width = 72;
constexpr int edits_per_round = 40;

using Words = std::vector<std::string_view>;
using Lines = std::vector<std::string>;

std::vector<Words> split_into_paragraphs(std::string_view text) {
  std::vector<Words> paragraphs(1);
  for (size_t end = text.find(' '); end != text.npos; end = text.find(' ')) {
    if (paragraphs.back().size() == paragraph_words) {
      paragraphs.emplace_back();
    }
    paragraphs.back().push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  return paragraphs;
}

// For each word, where the best line that starts with it ends. The last line may be short.
std::vector<size_t> choose_breaks(const Words& words) {
  std::vector<size_t> ends(words.size());
  std::vector<double> costs(words.size(), std::numeric_limits<double>::infinity());
  costs.push_back(0);
  for (size_t first = words.size(); first-- > 0;) {
    size_t letters = 0;
    for (size_t last = first; last < words.size(); ++last) {
      letters += words[last].size();
      const size_t gaps = last - first;
      if (letters + gaps > line_width) {
        break;
      }
      const double stretch = static_cast<double>(line_width - letters - gaps) / (gaps + 1);
      const double cost = last + 1 == words.size() ? 0 : stretch * stretch + costs[last + 1];
      if (cost < costs[first]) {
        costs[first] = cost;
        ends[first] = last + 1;
      }
    }
  }
  return ends;
}

std::string justify(const Words& words, size_t first, size_t end) {
  size_t spaces = line_width;
  for (size_t i = first; i < end; ++i) {
    spaces -= words[i].size();
  }
  std::string line(words[first]);
  for (size_t i = first + 1; i < end; ++i) {
    const size_t gap = end == words.size() ? 1 : spaces / (end - i);
    spaces -= gap;
    line.append(gap, ' ').append(words[i]);
  }
  return line;
}

Lines typeset(const std::vector<Words>& paragraphs) {
  Lines lines;
  for (const Words& words : paragraphs) {
    const std::vector<size_t> ends = choose_breaks(words);
    for (size_t first = 0; first < words.size(); first = ends[first]) {
      lines.push_back(justify(words, first, ends[first]));
    }
    lines.emplace_back();
  }
  return lines;
}

// The most frequent words, each with its count.
Lines make_index(const std::vector<Words>& paragraphs) {
  constexpr size_t entry_count = 200;
  std::unordered_map<std::string_view, int> counts;
  for (const Words& words : paragraphs) {
    for (const std::string_view word : words) {
      ++counts[word];
    }
  }
  std::vector<std::pair<int, std::string_view>> ranking;
  for (const auto& [word, count] : counts) {
    ranking.emplace_back(-count, word);
  }
  std::partial_sort(ranking.begin(), ranking.begin() + entry_count, ranking.end());
  Lines lines;
  for (size_t i = 0; i < entry_count; ++i) {
    const auto [negated_count, word] = ranking[i];
    char line[line_width];
    snprintf(line, sizeof line, "%3zu. %-12s%6d", i + 1, std::string(word).c_str(), -negated_count);
    lines.emplace_back(line);
  }
  return lines;
}

// Myers's count of the lines to delete and insert.
int count_differences(const Lines& before, const Lines& after) {
  const int width = before.size();
  const int height = after.size();
  std::vector<int> diagonals(2 * (width + height) + 3);
  int* furthest = &diagonals[width + height + 1];
  for (int edits = 0;; ++edits) {
    for (int k = -edits; k <= edits; k += 2) {
      const bool inserts = k == -edits || (k != edits && furthest[k - 1] < furthest[k + 1]);
      int x = inserts ? furthest[k + 1] : furthest[k - 1] + 1;
      while (x < width && x - k < height && before[x] == after[x - k]) {
        ++x;
      }
      if (x >= width && x - k >= height) {
        return edits;
      }
      furthest[k] = x;
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const int rounds = number_argument(argc, argv, 1);
  std::string original(text_size, '\0');
  write_prose(reinterpret_cast<unsigned char*>(original.data()), text_size);
  uint32_t random = 1;
  uint32_t checksum = 0;
  Lines previous;
  for (int round = 0; round < rounds; ++round) {
    std::string text = original;
    for (int i = 0; i < edits_per_round; ++i) {
      text.insert(next_random(&random) % text_size, "ed");
    }
    const std::vector<Words> paragraphs = split_into_paragraphs(text);
    Lines lines = typeset(paragraphs);
    for (std::string& entry : make_index(paragraphs)) {
      lines.push_back(std::move(entry));
    }
    checksum = fold(fold(checksum, lines.size()), count_differences(previous, lines));
    previous = std::move(lines);
  }
  printf("%08x\n", checksum);
}
