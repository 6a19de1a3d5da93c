#include "wasi/guest/error_numbers.h"

#include <algorithm>
#include <array>
#include <cerrno>

namespace backstop::wasi {
namespace {

// The host's errors in the order of WASI's numbers.
constexpr std::array host_errors = {0,
                                    E2BIG,
                                    EACCES,
                                    EADDRINUSE,
                                    EADDRNOTAVAIL,
                                    EAFNOSUPPORT,
                                    EAGAIN,
                                    EALREADY,
                                    EBADF,
                                    EBADMSG,
                                    EBUSY,
                                    ECANCELED,
                                    ECHILD,
                                    ECONNABORTED,
                                    ECONNREFUSED,
                                    ECONNRESET,
                                    EDEADLK,
                                    EDESTADDRREQ,
                                    EDOM,
                                    EDQUOT,
                                    EEXIST,
                                    EFAULT,
                                    EFBIG,
                                    EHOSTUNREACH,
                                    EIDRM,
                                    EILSEQ,
                                    EINPROGRESS,
                                    EINTR,
                                    EINVAL,
                                    EIO,
                                    EISCONN,
                                    EISDIR,
                                    ELOOP,
                                    EMFILE,
                                    EMLINK,
                                    EMSGSIZE,
                                    EMULTIHOP,
                                    ENAMETOOLONG,
                                    ENETDOWN,
                                    ENETRESET,
                                    ENETUNREACH,
                                    ENFILE,
                                    ENOBUFS,
                                    ENODEV,
                                    ENOENT,
                                    ENOEXEC,
                                    ENOLCK,
                                    ENOLINK,
                                    ENOMEM,
                                    ENOMSG,
                                    ENOPROTOOPT,
                                    ENOSPC,
                                    ENOSYS,
                                    ENOTCONN,
                                    ENOTDIR,
                                    ENOTEMPTY,
                                    ENOTRECOVERABLE,
                                    ENOTSOCK,
                                    ENOTSUP,
                                    ENOTTY,
                                    ENXIO,
                                    EOVERFLOW,
                                    EOWNERDEAD,
                                    EPERM,
                                    EPIPE,
                                    EPROTO,
                                    EPROTONOSUPPORT,
                                    EPROTOTYPE,
                                    ERANGE,
                                    EROFS,
                                    ESPIPE,
                                    ESRCH,
                                    ESTALE,
                                    ETIMEDOUT,
                                    ETXTBSY,
                                    EXDEV,
                                    posix::not_capable};

}  // namespace

uint16_t guest_errno(posix::CallError failure) {
  const auto* found = std::ranges::find(host_errors, failure.error);
  if (found == host_errors.end()) {
    found = std::ranges::find(host_errors, EIO);
  }
  return static_cast<uint16_t>(found - host_errors.begin());
}

}  // namespace backstop::wasi
