#include "wasi/guest/parameters.h"

#include <algorithm>
#include <climits>

#include "posix/error.h"

namespace backstop::wasi {

IoVectors::IoVectors(const Call& call, Pointer address, Size count) {
  require(count <= Size{IOV_MAX}, EINVAL);
  resize(static_cast<size_t>(count));
  RecordReader reader(call, address);
  size_t room = INT_MAX;
  for (iovec& buffer : *this) {
    const auto start = reader.next<Pointer>();
    const std::span<char> view = call.bytes(start, reader.next<Size>());
    buffer = {view.data(), std::min(view.size(), room)};
    room -= buffer.iov_len;
  }
}

Path::Path(const Call& call, Pointer address, Size size) {
  const std::string_view text = Buffer(call, address, size).text();
  require(text.size() < PATH_MAX, ENAMETOOLONG);
  assign(text);
  require(find('\0') == npos, EINVAL);
}

}  // namespace backstop::wasi
