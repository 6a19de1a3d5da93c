// What the options of a link add to every function alike. Leaving it out lets one fingerprint serve
// all builds.
#pragma once

#include "emscripten/closure/tokens.h"

namespace backstop::emscripten::closure {

// The number of tokens at `at` to leave out.
Position noise_at(const Tokens& tokens, Position at);

}  // namespace backstop::emscripten::closure
