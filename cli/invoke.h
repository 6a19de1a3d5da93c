// --invoke: calls an export with values written as text.
#pragma once

#include <backstop/module.h>
#include <backstop/value.h>

#include <span>
#include <string>
#include <vector>

namespace backstop::cli {

// The arguments for the exported function `name`. Throws CommandLineError if there is no such
// function, or if `texts` are not values of its parameters.
std::vector<Value> parse_arguments(const Module& module, const std::string& name,
                                   std::span<const std::string> texts);

// A sentence that names the module's exported functions, or the first few of them.
std::string list_functions(const Module& module);

}  // namespace backstop::cli
