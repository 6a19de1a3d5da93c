#include "tests/support/files.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace backstop::test {

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw std::runtime_error("cannot read " + path);
  }
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

TempDir::TempDir() : path_(std::filesystem::temp_directory_path() / "backstop-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + path_);
  }
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::path(std::string_view relative) const {
  return path_ + "/" + std::string(relative);
}

std::string TempDir::write(std::string_view relative, std::string_view contents) const {
  std::string target = path(relative);
  std::filesystem::create_directories(std::filesystem::path(target).parent_path());
  std::ofstream file(target, std::ios::binary);
  if (!(file << contents).flush()) {
    throw std::runtime_error("cannot write " + target);
  }
  return target;
}

std::string TempDir::write(std::string_view relative, std::span<const uint8_t> contents) const {
  return write(relative,
               std::string_view(reinterpret_cast<const char*>(contents.data()), contents.size()));
}

}  // namespace backstop::test
