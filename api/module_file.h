// Reads a file that should hold a module.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace backstop::detail {

// The file is read, not mapped: functions are translated long after they were validated, and must
// not change in between. Throws InvalidModule.
std::vector<uint8_t> read_module_file(const std::string& path);

}  // namespace backstop::detail
