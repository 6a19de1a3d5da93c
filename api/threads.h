// The threads of a guest, as the hosts inside this project start them. It is not installed.
//
// The store that the embedder has made is the guest's *main* store. Each other thread has a store
// of its own, with the same engine and limits, and all of them draw on one limit on memory.
//
// The first trap, uncaught exception or exit on such a thread interrupts all the others. The call
// that is running on the main store, or else the next, then ends in that failure.
#pragma once

#include <backstop/backstop.h>

#include <functional>
#include <memory>

#include "runtime/store/abort.h"
#include "runtime/store/parker.h"

namespace backstop::internal {

using ThreadBody = std::function<void()>;

// Starts a thread, and waits while `prepare` runs on it and makes its body. Both may outlast this
// call. False if `max_threads`, `max_memory` or the system refuses. `creator` is any thread's
// store.
bool start_thread(Store& creator, std::function<ThreadBody(Store& store)> prepare);

// A number that no thread of the guest has had.
rt::ThreadNumber take_thread_number(Store& store);
// Says which guest thread runs on `store` from now on: main_thread for none.
void set_thread_number(Store& store, rt::ThreadNumber number);

// Runs a program on its main store, and stops its threads afterwards. Returns what `main` returns
// or the status of an exit, and throws any other failure, on whichever thread either comes first.
int run_until_exit(Store& store, const std::function<int()>& main);

// Ends a `sleep_until` of that store. It may outlive the store.
std::shared_ptr<rt::Wakeable> waker_of(Store& store);
// May return early. Throws what a call would, if the store is interrupted.
void sleep_until(Store& store, rt::Deadline deadline = rt::Deadline::max());

// The instance of the same module on the thread that `failure` comes from.
Instance twin_that_failed(const Instance& instance, const Failure& failure);

}  // namespace backstop::internal
