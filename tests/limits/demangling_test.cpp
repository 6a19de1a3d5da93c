#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "runtime/module/demangle.h"

namespace backstop::test {
namespace {

// f(a<int>, a<a<int>, a<int>>, ...), in which each parameter holds the one before it twice.
std::string doubling_symbol(std::string_view references) {
  std::string symbol = "_Z1f1aIiE";
  for (const char reference : references) {
    symbol += fmt::format("S_IS{0}_S{0}_E", reference);
  }
  return symbol;
}

TEST(Demangling, LeavesASymbolThatWouldSpellGigabytes) {
  EXPECT_EQ(rt::demangle(doubling_symbol("0")), "f(a<int>, a<a<int>, a<int> >)");
  const std::string huge = doubling_symbol("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  EXPECT_EQ(rt::demangle(huge), huge);
}

TEST(Demangling, SpellsOrdinaryTemplatesAndPacks) {
  EXPECT_EQ(rt::demangle("_Z4emitIJidEEvDpOT_"), "void emit<int, double>(int&&, double&&)");
}

TEST(Demangling, SpellsNamesThatLookAsIfTheyCouldExplode) {
  EXPECT_EQ(rt::demangle("_ZN7display7sprites6sparse8dispatch7respawnEv"),
            "display::sprites::sparse::dispatch::respawn()");
  std::string symbol = "_Z1f1a";
  std::string spelling = "f(a";
  for (int count = 0; count < 60; ++count) {
    symbol += "S_";
    spelling += ", a";
  }
  EXPECT_EQ(rt::demangle(symbol), spelling + ")");
}

}  // namespace
}  // namespace backstop::test
