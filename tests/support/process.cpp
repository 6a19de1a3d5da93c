#include "tests/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <thread>

#include "tests/support/files.h"

namespace backstop::test {
namespace {

/// Starts `command` with its three streams on files of `streams`, so that no pipe can fill up.
pid_t spawn(const std::vector<std::string>& command, const ProcessOptions& options,
            const TempDir& streams) {
  // env(1) sets the folder and the variables, searches PATH and reports a missing program.
  std::vector<std::string> words{"/usr/bin/env"};
  if (!options.working_directory.empty()) {
    words.push_back("--chdir=" + options.working_directory);
  }
  words.emplace_back("BACKSTOP_CACHE=off");  // A test never touches the user's code cache.
  words.insert(words.end(), options.environment.begin(), options.environment.end());
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) {
    argv.push_back(word.data());
  }
  argv.push_back(nullptr);

  const std::string in = streams.write("in", options.input);
  const std::string out = streams.write("out", "");
  const std::string err = streams.write("err", "");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY, 0);
  pid_t child = 0;
  const int error = posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + command.at(0));
  }
  return child;
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command, const ProcessOptions& options) {
  const TempDir streams;
  const pid_t child = spawn(command, options, streams);
  const auto deadline = std::chrono::steady_clock::now() + options.timeout;

  ProcessResult result;
  int wait_status = 0;
  while (waitpid(child, &wait_status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() >= deadline) {
      result.timed_out = true;
      kill(child, SIGKILL);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  result.status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : -WTERMSIG(wait_status);
  result.out = read_file(streams.path("out"));
  result.err = read_file(streams.path("err"));
  return result;
}

}  // namespace backstop::test
