#include "posix/open_flags.h"

#include <fcntl.h>

#include <array>

namespace backstop::posix {
namespace {

struct OpenFlag {
  uint32_t guest;
  int host;
};

constexpr std::array<OpenFlag, 11> open_flags = {{
    {01, O_WRONLY},
    {02, O_RDWR},
    {0100, O_CREAT},
    {0200, O_EXCL},
    {01000, O_TRUNC},
    {02000, O_APPEND},
    {04000, O_NONBLOCK},
    {010000, O_DSYNC},
    {04010000, O_SYNC},
    {0200000, O_DIRECTORY},
    {0400000, O_NOFOLLOW},
}};

}  // namespace

int host_open_flags(uint32_t guest_flags) {
  int flags = 0;
  for (const auto [guest, host] : open_flags) {
    flags |= (guest_flags & guest) == guest ? host : 0;
  }
  return flags;
}

int32_t guest_open_flags(int host_flags) {
  uint32_t flags = 0;
  for (const auto [guest, host] : open_flags) {
    flags |= (host_flags & host) == host ? guest : 0;
  }
  return static_cast<int32_t>(flags);
}

}  // namespace backstop::posix
