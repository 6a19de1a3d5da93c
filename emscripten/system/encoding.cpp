#include "emscripten/system/encoding.h"

#include <fcntl.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <limits>

namespace backstop::emscripten {
namespace {

using wasi::RecordWriter;
using wasi::Size;

constexpr uint32_t guest_owner = 0;

uint32_t saturate(uint64_t count) {
  return std::min<uint64_t>(count, std::numeric_limits<int32_t>::max());
}

void add_integer(RecordWriter& record, int64_t value, size_t size) {
  if (size == sizeof(int32_t)) {
    record.add<int32_t>(static_cast<int32_t>(value));
  } else {
    record.add<int64_t>(value);
  }
}

}  // namespace

posix::FileTimes read_file_times(const SystemCall& call, wasi::Pointer address) {
  posix::FileTimes times{};
  wasi::RecordReader reader(call, address);
  for (timespec& time : times) {
    if (address == wasi::Pointer::null) {
      time.tv_nsec = UTIME_NOW;
    } else {
      const bool is_short = call.release().time_size == sizeof(int32_t);
      time.tv_sec = is_short ? reader.next<int32_t>() : reader.next<int64_t>();
      time.tv_nsec = reader.next<int32_t>();
    }
  }
  return times;
}

void write_stat(const SystemCall& call, wasi::Pointer address, const struct stat& status) {
  const Release& release = call.release();
  RecordWriter record(call);
  record.add<uint32_t>(status.st_dev);
  if (release.pads_stat) {
    record.add<uint32_t>(0).add<uint32_t>(status.st_ino);
  }
  record.add<uint32_t>(status.st_mode)
      .add<Size>(Size{status.st_nlink})
      .add<uint32_t>(guest_owner)
      .add<uint32_t>(guest_owner)
      .add<uint32_t>(status.st_rdev);
  if (release.pads_stat) {
    record.add<uint32_t>(0);
  }
  record.add<int64_t>(status.st_size)
      .add<uint32_t>(saturate(status.st_blksize))
      .add<uint32_t>(saturate(status.st_blocks));
  for (const timespec& time : {status.st_atim, status.st_mtim, status.st_ctim}) {
    add_integer(record, time.tv_sec, release.time_size);
    record.add<Size>(static_cast<Size>(time.tv_nsec));
  }
  record.add<uint64_t>(status.st_ino).write_to(address);
}

void write_statfs(const SystemCall& call, wasi::Pointer address, const struct statvfs& volume) {
  constexpr int spare_fields = 4;
  const size_t count_size = call.release().count_size;
  RecordWriter record(call);
  record.add<Size>(Size{0}).add<Size>(Size{volume.f_bsize});
  for (const uint64_t count :
       {volume.f_blocks, volume.f_bfree, volume.f_bavail, volume.f_files, volume.f_ffree}) {
    add_integer(record,
                static_cast<int64_t>(count_size == sizeof(int32_t) ? saturate(count) : count),
                count_size);
  }
  record.add<uint32_t>(volume.f_fsid).add<uint32_t>(0);
  record.add<Size>(Size{volume.f_namemax})
      .add<Size>(Size{volume.f_frsize})
      .add<Size>(Size{volume.f_flag});
  for (int spare = 0; spare < spare_fields; ++spare) {
    record.add<Size>(Size{0});
  }
  record.write_to(address);
}

void require_same_owner(int32_t user, int32_t group) {
  constexpr int32_t unchanged = -1;
  for (const int32_t owner : {user, group}) {
    posix::require(owner == guest_owner || owner == unchanged, EPERM);
  }
}

}  // namespace backstop::emscripten
