#include "tiering/policies/cached_code.h"

#include <fmt/format.h>

#include <string>

namespace backstop::tiering {
namespace {

// This much is compiled in a few milliseconds.
constexpr uint64_t least_new_code = uint64_t{32} << 10;

std::string kind_of_code(const jit::Options& options) {
  // An option that is added and not named here is an error.
  const auto [polls, traces, has_guards, burns_fuel, observes, keeps_frame_pointers] = options.code;
  return fmt::format("code {} {} {} {} {} {} {} {}", polls, traces, has_guards, burns_fuel,
                     observes, keeps_frame_pointers, options.binds_calls, jit::target::variant());
}

}  // namespace

std::unique_ptr<CachedCode> CachedCode::open(const std::shared_ptr<const Cache>& cache,
                                             const rt::Module& module,
                                             const jit::Options& options) {
  if (cache == nullptr || module.identity.empty() || options.dump_ir || options.dump_assembly) {
    return nullptr;
  }
  return std::make_unique<CachedCode>(cache, module, options);
}

CachedCode::CachedCode(const std::shared_ptr<const Cache>& cache, const rt::Module& module,
                       const jit::Options& options)
    : format_(module), entry_(cache, module, kind_of_code(options), least_new_code) {}

std::optional<jit::MachineCode> CachedCode::read(rt::FunctionIndex function) const {
  const std::optional<CacheEntry::Record> record = entry_.read(raw(function));
  return record ? std::optional{format_.decode(*record)} : std::nullopt;
}

void CachedCode::add(rt::FunctionIndex function, const jit::MachineCode& code) {
  entry_.add(raw(function), format_.encode(code));
}

}  // namespace backstop::tiering
