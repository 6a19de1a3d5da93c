#include "tiering/policies/false_profile.h"

#include <array>
#include <random>
#include <vector>

#include "runtime/module/function_decoder.h"

namespace backstop::tiering {
namespace {

class Inventor {
 public:
  Inventor(const rt::Module& module, uint64_t seed) : module_(module), random_(seed) {
    profile_.runs = std::max(count(), 1U);
  }

  rt::Profile finish() && { return std::move(profile_); }

  void visit(const rt::Instruction& instruction) {
    using enum rt::Opcode;
    switch (instruction.opcode) {
      case br_table:
        for (size_t position = 0; position <= instruction.labels.size(); ++position) {
          profile_.counts.push_back(
              {rt::Profile::case_offset(instruction.offset, position), count()});
        }
        break;
      case call_indirect:
      case call_ref: {
        const rt::DefinedType& type = *module_.types[instruction.first<rt::TypeIndex>()];
        profile_.callees.push_back({instruction.offset, callee(type), UINT32_MAX});
        break;
      }
      default:
        profile_.counts.push_back({instruction.offset, count()});
    }
  }

 private:
  uint32_t count() {
    constexpr std::array<uint32_t, 8> counts{0, 1, 3, 100, 1000, 1000, 100'000, UINT32_MAX};
    return counts[random_() % counts.size()];
  }

  // One of the type, if a few attempts find one.
  rt::FunctionIndex callee(const rt::DefinedType& type) {
    constexpr int attempts = 32;
    rt::FunctionIndex index{};
    for (int attempt = 0; attempt < attempts; ++attempt) {
      index = static_cast<rt::FunctionIndex>(random_() % module_.functions.size());
      if (module_.functions[index].type == &type) {
        break;
      }
    }
    return index;
  }

  const rt::Module& module_;
  std::minstd_rand random_;
  rt::Profile profile_;
};

}  // namespace

rt::Profile false_profile(const rt::Module& module, rt::FunctionIndex function, uint64_t seed) {
  Inventor inventor{module, seed * module.functions.size() + raw(function) + 1};
  rt::FunctionDecoder{module, function}.run(inventor);
  return std::move(inventor).finish();
}

}  // namespace backstop::tiering
