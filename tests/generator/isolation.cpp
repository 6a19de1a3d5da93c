#include "tests/generator/isolation.h"

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

namespace backstop::generator {
namespace {

[[noreturn]] void run_child(const std::function<Finding()>& check, std::chrono::seconds time_limit,
                            int output) {
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  const itimerval processor_time{{}, {time_limit.count(), 0}};
  setitimer(ITIMER_PROF, &processor_time, nullptr);
  // A deadlock uses no processor time, and a busy machine gives little.
  constexpr unsigned patience = 30;
  alarm(patience * time_limit.count());
  // What a failed assertion prints is part of the finding.
  dup2(output, STDERR_FILENO);
  Finding finding;
  try {
    finding = check();
  } catch (const std::exception& error) {
    finding = std::string("error: ") + error.what();
  }
  if (finding) {
    std::fputs(finding->c_str(), stderr);
  }
  _exit(finding ? 1 : 0);
}

std::string read_to_end(int input) {
  std::string text;
  std::array<char, BUFSIZ> buffer{};
  for (ssize_t count = 0; (count = read(input, buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), count);
  }
  return text;
}

}  // namespace

Finding run_isolated(const std::function<Finding()>& check, std::chrono::seconds time_limit) {
  std::array<int, 2> channel{};
  const pid_t child = pipe(channel.data()) == 0 ? fork() : -1;
  if (child < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a process");
  }
  if (child == 0) {
    run_child(check, time_limit, channel[1]);
  }
  close(channel[1]);
  const std::string text = read_to_end(channel[0]);
  close(channel[0]);

  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) {
    const int signal = WTERMSIG(status);
    return signal == SIGALRM || signal == SIGPROF
               ? "hang"
               : std::string("crash: ") + strsignal(signal) + '\n' + text;
  }
  return WEXITSTATUS(status) == 0 ? Finding{} : text;
}

}  // namespace backstop::generator
