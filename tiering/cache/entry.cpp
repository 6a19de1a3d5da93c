#include "tiering/cache/entry.h"

#include <unistd.h>

#include <algorithm>
#include <exception>
#include <utility>

namespace backstop::tiering {
namespace {

// Copying a byte of an old record takes about a hundredth of the time that making a new one did.
constexpr uint64_t old_bytes_for_a_new_one = 200;

}  // namespace

CacheEntry::CacheEntry(std::shared_ptr<const Cache> cache, rt::Bytes identity,
                       std::string_view kind, uint64_t least_news)
    : cache_(std::move(cache)),
      key_(digest_of({build_id(), bytes_of(kind), identity})),
      least_news_(cache_->least(least_news)),
      file_(cache_->open(key_)) {
  if (!file_) {
    return;
  }
  index_.resize(file_->seal.index_size / sizeof(Row));
  if (!read_at(file_->seal.index_offset, std::as_writable_bytes(std::span{index_})) ||
      digest_of_index(index_) != file_->seal.digest) {
    index_.clear();
    file_.reset();
  }
}

CacheEntry::~CacheEntry() try {
  uint64_t new_bytes = 0;
  for (const auto& [number, record] : news_) {
    new_bytes += record.bytes.size() + sizeof(Row);
  }
  const uint64_t old_bytes = file_ ? file_->seal.index_offset + file_->seal.index_size : 0;
  const uint64_t least = std::max(least_news_, old_bytes / old_bytes_for_a_new_one);
  if (is_damaged_ || new_bytes > least) {
    cache_->replace(key_, old_bytes + new_bytes, [this](std::FILE* to) { return write(to); });
  }
} catch (const std::exception&) {
  return;
}

const CacheEntry::Row* CacheEntry::find(uint32_t number) const {
  const auto row = std::ranges::lower_bound(index_, number, {}, &Row::number);
  return row != index_.end() && row->number == number ? &*row : nullptr;
}

// Not mapped: the file could then change after it has been checked.
bool CacheEntry::read_at(uint64_t offset, std::span<std::byte> bytes) const {
  return file_ && pread(fileno(file_->stream.get()), bytes.data(), bytes.size(),
                        static_cast<off_t>(offset)) == std::ssize(bytes);
}

Digest CacheEntry::digest_of_index(const std::vector<Row>& index) const {
  static_assert(std::has_unique_object_representations_v<Row>);
  return digest_of({key_, bytes_of(index)});
}

std::optional<CacheEntry::Record> CacheEntry::read(uint32_t number) const {
  const Row* row = find(number);
  if (row == nullptr) {
    return std::nullopt;
  }
  Record record(row->size);
  if (!read_at(row->offset, std::as_writable_bytes(std::span{record})) ||
      digest_of({record}) != row->digest) {
    is_damaged_ = true;
    return std::nullopt;
  }
  return record;
}

void CacheEntry::add(uint32_t number, Record record) {
  const Digest digest = digest_of({record});
  const std::scoped_lock lock{mutex_};
  news_.insert_or_assign(number, NewRecord{std::move(record), digest});
}

// The cache asks the stream whether a write has failed.
Seal CacheEntry::write(std::FILE* stream) const {
  const auto put = [stream](rt::Bytes bytes) {
    static_cast<void>(std::fwrite(bytes.data(), 1, bytes.size(), stream));
  };
  std::vector<Row> index;
  uint64_t offset = 0;
  const auto append = [&](uint32_t number, const Record& record, const Digest& digest) {
    index.push_back({number, static_cast<uint32_t>(record.size()), offset, digest});
    offset += record.size();
    put(record);
  };
  for (const Row& row : index_) {
    if (const auto record = news_.contains(row.number) ? std::nullopt : read(row.number)) {
      append(row.number, *record, row.digest);
    }
  }
  for (const auto& [number, record] : news_) {
    append(number, record.bytes, record.digest);
  }
  std::ranges::sort(index, {}, &Row::number);
  put(bytes_of(index));
  return {offset, bytes_of(index).size(), digest_of_index(index)};
}

}  // namespace backstop::tiering
