// Shows the line of source at which a guest failed.
//
// The module names the file, and is untrusted. So a file is quoted only if it bears the module out:
// once links are followed it has the extension of a source file, it is no newer than the module,
// and it declares one of the backtrace's functions above the line that is given for that function.
#pragma once

#include <backstop/backtrace.h>

#include <string>

namespace backstop::emscripten {

// For the innermost frame that is not the standard library's and has such a file; or else empty.
// `module_path` may be empty.
std::string quote_source(const Backtrace& backtrace, const std::string& module_path);

}  // namespace backstop::emscripten
