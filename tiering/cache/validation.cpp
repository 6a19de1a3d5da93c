#include "tiering/cache/validation.h"

#include <future>
#include <utility>

#include "runtime/module/code_validation.h"
#include "runtime/module/module_decoder.h"
#include "tiering/cache/entry.h"

namespace backstop::tiering {
namespace {

// Below these sizes, the work takes about as long as a look into the cache.
constexpr size_t least_size_for_code = size_t{64} << 10;
constexpr size_t least_size_for_validation = size_t{1} << 20;

void validate_once(const std::shared_ptr<const Cache>& cache, rt::Module& module) {
  constexpr uint32_t only_record = 0;
  const auto entry = std::make_shared<CacheEntry>(cache, module, "validation", 0);
  if (const std::optional<CacheEntry::Record> findings = entry->read(only_record)) {
    rt::restore_findings(module, *findings);
    return;
  }
  rt::validate_code(module, module.code_order);
  entry->add(only_record, rt::encode_findings(module));
  // It is written when the module goes. Only then is it known what its guests were granted.
  module.storage.push_back(entry);
}

}  // namespace

rt::Module decode_module(const std::shared_ptr<const Cache>& cache, rt::Bytes binary,
                         std::shared_ptr<const void> owner) {
  if (cache == nullptr || binary.size() < cache->least(least_size_for_code)) {
    return rt::decode_module(binary, std::move(owner));
  }
  // Decoding takes one core, and leaves the others to the hash.
  std::future<Digest> hashing = std::async(binary.size() < least_size_for_validation
                                               ? std::launch::deferred
                                               : std::launch::async | std::launch::deferred,
                                           digest_of_large, binary);
  rt::Module module = rt::decode_sections(binary, owner);
  const Digest digest = hashing.get();
  module.identity.assign(digest.begin(), digest.end());
  if (binary.size() < least_size_for_validation) {
    rt::validate_code(module, module.code_order);
  } else {
    validate_once(cache, module);
  }
  return module;
}

}  // namespace backstop::tiering
