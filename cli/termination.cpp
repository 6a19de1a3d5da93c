#include "cli/termination.h"

#include <backstop/private_files.h>
#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace backstop::cli {
namespace {

// SIGPIPE comes only from wasm-run's own writes, as in `--trace-unwind ... 2>&1 | head`.
constexpr std::array ending_signals = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};

// Posted by a signal, or by the end of the guard.
sem_t wake_up;
std::atomic<int> received_signal;

// Removing files is more than a handler may do, so it only wakes a thread.
void note_signal(int signal) {
  received_signal = signal;
  sem_post(&wake_up);
}

void replace_handlers(sighandler_t from, sighandler_t to) {
  for (const int signal : ending_signals) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == from) {
      action.sa_handler = to;
      action.sa_flags = SA_RESTART | SA_ONSTACK;
      sigaction(signal, &action, nullptr);
    }
  }
}

void end_after_signal() {
  while (sem_wait(&wake_up) != 0 && errno == EINTR) {
  }
  if (const int signal = received_signal; signal != 0) {
    abandon_private_files();
    replace_handlers(note_signal, SIG_DFL);
    kill(getpid(), signal);
    // The first process of a container survives that. This is the status that a shell would give.
    constexpr int killed_by_signal = 128;
    _exit(killed_by_signal + signal);
  }
}

}  // namespace

TerminationGuard::TerminationGuard() {
  sem_init(&wake_up, 0, 0);
  try {
    remover_ = std::jthread{end_after_signal};
  } catch (const std::system_error& error) {
    throw std::system_error{error.code(), "the system refused a thread to wait for signals"};
  }
  replace_handlers(SIG_DFL, note_signal);
}

TerminationGuard::~TerminationGuard() {
  replace_handlers(note_signal, SIG_DFL);
  sem_post(&wake_up);
}

}  // namespace backstop::cli
