#include "posix/tree/volume.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "posix/error.h"

namespace backstop::posix {
namespace {

// So that a limit which fits a guest's memory exactly still leaves room for /dev and /tmp.
constexpr uint64_t free_bytes = uint64_t{64} << 10U;

uint64_t counted(uint64_t bytes) {
  return std::max(bytes, free_bytes) - free_bytes;
}

}  // namespace

struct statvfs Volume::status() const {
  constexpr uint64_t block_size = 4096;
  // It has no size of its own, so it gives the figures that programs have seen under Node.
  constexpr uint64_t blocks = 1'000'000;
  constexpr uint64_t identifier = 42;
  struct statvfs status {};
  status.f_bsize = status.f_frsize = block_size;
  status.f_blocks = blocks;
  status.f_bfree = status.f_bavail = std::min(quota_->room() / block_size, blocks / 2);
  status.f_files = last_inode_ + status.f_bfree;
  status.f_ffree = status.f_favail = status.f_bfree;
  status.f_fsid = identifier;
  status.f_flag = ST_NOSUID;
  status.f_namemax = NAME_MAX;
  return status;
}

void Volume::take(uint64_t bytes) {
  require(quota_->try_charge(counted(used_ + bytes) - counted(used_)), ENOSPC);
  used_ += bytes;
}

void Volume::give_back(uint64_t bytes) {
  quota_->refund(counted(used_) - counted(used_ - bytes));
  used_ -= bytes;
}

Charge::Charge(std::shared_ptr<Volume> volume, uint64_t bytes) : volume_(std::move(volume)) {
  add(bytes);
}

void Charge::add(uint64_t bytes) {
  volume_->take(bytes);
  bytes_ += bytes;
}

void Charge::remove(uint64_t bytes) {
  volume_->give_back(bytes);
  bytes_ -= bytes;
}

}  // namespace backstop::posix
