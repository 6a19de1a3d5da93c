// Reads a file that should hold a module, and says what else it is if it does not.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace backstop::detail {

// The file is read, not mapped: functions are translated long after they were validated, and must
// not change in between. Throws InvalidModule.
std::vector<uint8_t> read_module_file(const std::string& path);

enum class ModuleFormat : uint8_t { binary, text };

// Throws InvalidModule, naming the kind of file where it is a known one.
ModuleFormat detect_format(std::span<const uint8_t> contents);

}  // namespace backstop::detail
