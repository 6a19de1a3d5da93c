#include <gtest/gtest.h>

#include <fstream>
#include <stdexcept>
#include <string>

TEST(Passing, Parses) {
  EXPECT_EQ(std::stoi("42"), 42);
}

TEST(Passing, Throws) {
  EXPECT_THROW(std::stoi("x"), std::invalid_argument);
}

TEST(Passing, UsesTemporaryFiles) {
  const std::string path = testing::TempDir() + "number";
  std::ofstream{path} << 7;
  int number = 0;
  std::ifstream{path} >> number;
  EXPECT_EQ(number, 7);
}

TEST(Failing, Expectation) {
  EXPECT_EQ(std::stoi("1"), 2);
}

TEST(Failing, Exception) {
  throw std::runtime_error{"nobody expects this"};
}
