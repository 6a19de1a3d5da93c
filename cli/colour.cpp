#include "cli/colour.h"

#include <fmt/color.h>
#include <unistd.h>

#include <sstream>

#include "cli/options.h"

namespace backstop::cli {
namespace {

using fmt::emphasis;
using fmt::terminal_color;

// The part before `split` in one style, and the rest in another.
std::string in_two_styles(std::string_view line, size_t split, fmt::text_style first,
                          fmt::text_style second) {
  return fmt::format(first, "{}", line.substr(0, split)) +
         fmt::format(second, "{}", line.substr(split));
}

std::string colour_line(std::string_view line) {
  if (line.starts_with("wasm-run:")) {
    return in_two_styles(line, line.find(' '), emphasis::bold | fg(terminal_color::red),
                         emphasis::bold);
  }
  if (line.starts_with("note: ")) {
    return in_two_styles(line, line.find(' '), emphasis::bold | fg(terminal_color::cyan), {});
  }
  if (line.starts_with("thrown again:") || line.starts_with("caused by ")) {
    return fmt::format(emphasis::bold, "{}", line);
  }
  if (const size_t place = line.rfind(" at ");
      line.starts_with("  #") && place != std::string_view::npos) {
    return in_two_styles(line, place, {}, fg(terminal_color::green));
  }
  if (line.ends_with('^') && line.find_first_not_of(" |^") == std::string_view::npos) {
    return in_two_styles(line, line.size() - 1, {}, emphasis::bold | fg(terminal_color::red));
  }
  return std::string{line};
}

}  // namespace

bool wants_colour() {
  return isatty(STDERR_FILENO) != 0 && host_variable("NO_COLOR").empty() &&
         host_variable("TERM") != "dumb";
}

std::string in_colour(std::string_view message) {
  std::istringstream lines{std::string{message}};
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    text += colour_line(line) + '\n';
  }
  return text;
}

}  // namespace backstop::cli
