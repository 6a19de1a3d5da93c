// The sock_* functions. A guest cannot make a socket, but a standard stream may be one.

#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <climits>

#include "posix/error.h"
#include "wasi/preview1/encoding.h"
#include "wasi/preview1/functions.h"

namespace backstop::wasi {
namespace {

// Another thread may close the descriptor while this one waits.
std::shared_ptr<HostFile> socket_of(const Call& call, Fd fd, Rights needed) {
  require(S_ISSOCK(call.descriptors().file(fd).status().st_mode), ENOTSOCK);
  const std::shared_ptr<File>& file = call.descriptors().get(fd, needed).file;
  return {file, &dynamic_cast<HostFile&>(*file)};
}

// Repeats `attempt`, which does not block, until it no longer fails for want of input.
template <typename Attempt>
auto when_readable(const HostFile& socket, Waiter& waiter, Attempt attempt) {
  while (true) {
    socket.wait_for(POLLIN, waiter);
    const auto result = retry(attempt);
    if (result >= 0 || errno != EAGAIN) {
      return checked(result);
    }
  }
}

void sock_accept(Call& call, Fd fd, uint32_t fdflags, Out<Fd> result) {
  const std::shared_ptr<HostFile> listener = socket_of(call, fd, right::sock_accept);
  const int flags = host_status_flags(fdflags);
  call.descriptors().next_free();  // Fails before a connection is taken.
  UniqueFd connection(when_readable(*listener, call, [&] {
    return ::accept4(listener->descriptor(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
  }));
  result.set(call.descriptors().add(
      {.file = std::make_shared<HostFile>(std::move(connection), flags, Access::read_only),
       .rights = right::of_stream | right::fd_read | right::fd_write | right::sock_shutdown}));
}

void sock_recv(Call& call, Fd fd, const IoVectors& buffers, uint32_t riflags, Out<Size> size,
               Out<uint16_t> roflags) {
  constexpr uint32_t peek = 1;
  constexpr uint32_t wait_all = 2;
  constexpr uint16_t truncated = 1;
  const std::shared_ptr<HostFile> socket = socket_of(call, fd, right::fd_read);
  require(riflags <= (peek | wait_all), EINVAL);
  const int flags = MSG_DONTWAIT | ((riflags & peek) != 0 ? MSG_PEEK : 0);
  const bool fills_buffers = riflags == wait_all && (socket->flags() & O_NONBLOCK) == 0;

  std::vector<iovec> rest = buffers;
  msghdr message{};
  size_t total = 0;
  size_t received = 0;
  do {
    message.msg_iov = rest.data();
    message.msg_iovlen = rest.size();
    received = when_readable(*socket, call,
                             [&] { return ::recvmsg(socket->descriptor(), &message, flags); });
    total += received;
    rest = slice(rest, received, INT_MAX);
  } while (fills_buffers && received != 0 && !rest.empty());
  size.set(Size{total});
  roflags.set((message.msg_flags & MSG_TRUNC) != 0 ? truncated : 0);
}

void sock_send(Call& call, Fd fd, const IoVectors& buffers, uint32_t siflags, Out<Size> size) {
  const std::shared_ptr<HostFile> socket = socket_of(call, fd, right::fd_write);
  require(siflags == 0, EINVAL);
  size.set(Size{socket->write(buffers, std::nullopt, call)});
}

void sock_shutdown(Call& call, Fd fd, uint32_t sdflags) {
  constexpr std::array directions = {SHUT_RD, SHUT_WR, SHUT_RDWR};
  const std::shared_ptr<HostFile> socket = socket_of(call, fd, right::sock_shutdown);
  require(sdflags != 0 && sdflags <= directions.size(), EINVAL);
  checked(::shutdown(socket->descriptor(), directions.at(sdflags - 1)));
}

}  // namespace

std::span<const Binding> socket_functions() {
  static constexpr std::array functions = {
      bind<sock_accept>("sock_accept"),
      bind<sock_recv>("sock_recv"),
      bind<sock_send>("sock_send"),
      bind<sock_shutdown>("sock_shutdown"),
  };
  return functions;
}

}  // namespace backstop::wasi
