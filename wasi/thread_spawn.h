// wasi-threads: the one import `wasi.thread-spawn`.
//
// Each thread is a new instance, whose export `wasi_thread_start` gets the thread's number and the
// argument. The guest's C library does the rest: stacks, thread-local storage and joining.
#pragma once

#include <backstop/backstop.h>

#include <functional>
#include <memory>

#include "api/host.h"
#include "wasi/guest/process.h"

namespace backstop::wasi {

/// Makes the host for a thread's instance. Any thread may call it.
using HostFactory = std::function<std::unique_ptr<internal::Host>()>;

Func make_thread_spawn(Store& store, const std::shared_ptr<Process>& process,
                       const HostFactory& make_host);

}  // namespace backstop::wasi
