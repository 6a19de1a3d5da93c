// Colours a message of wasm-run by the shape of its lines. A guest's text cannot take such a shape,
// since it is escaped and indented.
#pragma once

#include <string>
#include <string_view>

namespace backstop::cli {

// Whether stderr is a terminal that can show colour, and NO_COLOR does not forbid it.
bool wants_colour();

std::string in_colour(std::string_view message);

}  // namespace backstop::cli
