// One file of the code cache: numbered records, read one at a time as they are needed. Thread-safe.
//
//   record | record | ... | index: for each record its number, size, offset and digest
//
// The seal (cache.h) has the digest of the key and the index. So a record is checked as it is read,
// and a large file of which little is used costs little. The key takes in the build of Backstop, so
// the layout needs no version.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "tiering/cache/cache.h"

namespace backstop::tiering {

class CacheEntry {
 public:
  using Record = std::vector<uint8_t>;

  // Holds what is known of `module`, which has an identity, under a `kind` of the caller's choice.
  // The file is not written for less than `least_news` bytes of new records.
  CacheEntry(std::shared_ptr<const Cache> cache, const rt::Module& module, std::string_view kind,
             uint64_t least_news)
      : CacheEntry(std::move(cache), bytes_of(module.identity), kind, least_news) {}
  // The same for anything else that has a digest.
  CacheEntry(std::shared_ptr<const Cache> cache, rt::Bytes identity, std::string_view kind,
             uint64_t least_news);
  // Writes the file again, with the new records.
  ~CacheEntry();
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;

  // These know only what the file held at first.
  bool contains(uint32_t number) const { return find(number) != nullptr; }
  // Nothing if it is absent or damaged.
  std::optional<Record> read(uint32_t number) const;

  void add(uint32_t number, Record record);

 private:
  struct Row {
    uint32_t number = 0;
    uint32_t size = 0;
    uint64_t offset = 0;
    Digest digest{};
  };
  struct NewRecord {
    Record bytes;
    Digest digest;
  };

  const Row* find(uint32_t number) const;
  bool read_at(uint64_t offset, std::span<std::byte> bytes) const;
  Digest digest_of_index(const std::vector<Row>& index) const;
  Seal write(std::FILE* stream) const;

  std::shared_ptr<const Cache> cache_;
  Digest key_;
  uint64_t least_news_;
  std::optional<SealedFile> file_;
  std::vector<Row> index_;  // Sorted.
  mutable std::atomic<bool> is_damaged_ = false;
  std::mutex mutex_;
  std::map<uint32_t, NewRecord> news_;
};

}  // namespace backstop::tiering
