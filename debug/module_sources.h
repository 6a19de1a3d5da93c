// Finds what there is to say about a module's source: DWARF in it or in a file of its own, a source
// map, and a symbol map.
//
// Nothing is read until a report asks, and whatever is missing or damaged gives no answer. A module
// can name a file, but only one that lies beside it is ever opened.
#pragma once

#include <memory>
#include <string>

#include "runtime/module/module.h"

namespace backstop::debug {

// `path` is the module's file, or empty. Null if there cannot be anything.
std::shared_ptr<const rt::SourceInfo> source_info_of(const rt::Module& module,
                                                     const std::string& path);

}  // namespace backstop::debug
