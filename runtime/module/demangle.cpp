#include "runtime/module/demangle.h"

#include <cxxabi.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <unordered_map>

// Otherwise libiberty declares that function in its own way.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "runtime/module/lasting.h"

namespace backstop::rt {
namespace {

constexpr size_t longest_spelling = size_t{64} << 10U;

// Each reference to an earlier part (S_, S0_, T_ and so on) at most doubles the text, and each
// expansion of a pack (Dp, sp) repeats its pattern for fewer elements than the symbol has bytes.
bool may_explode(std::string_view symbol) {
  constexpr size_t largest_bound = size_t{1} << 24U;
  size_t bound = symbol.size();
  bool in_reference = false;
  for (size_t index = 0; index < symbol.size() && bound <= largest_bound; ++index) {
    const char letter = symbol[index];
    const std::string_view pair = symbol.substr(index, 2);
    if (pair == "Dp" || pair == "sp") {
      bound *= symbol.size();
    } else if (in_reference && letter == '_') {
      bound *= 2;
    }
    const bool is_digit = (letter >= '0' && letter <= '9') || (letter >= 'A' && letter <= 'Z');
    in_reference = letter == 'S' || letter == 'T' || (in_reference && is_digit);
  }
  return bound > largest_bound;
}

// Empty if it cannot be parsed.
std::string spell(const std::string& symbol) {
  using Text = std::unique_ptr<char, decltype(&std::free)>;
  // Rust's older scheme looks like C++, so it is tried first.
  Text text{rust_demangle(symbol.c_str(), DMGL_NO_OPTS), &std::free};
  if (!text) {
    text.reset(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr));
  }
  return text ? text.get() : "";
}

// Processor time, which a busy machine does not use up; and time by the clock, in case another
// thread held the allocator's lock when this process was copied.
void set_deadlines() {
  constexpr itimerval processor_time{.it_interval = {}, .it_value = {0, 20'000}};
  constexpr unsigned clock_seconds = 2;
  sigset_t others;
  sigfillset(&others);
  for (const int timer : {SIGPROF, SIGALRM}) {
    static_cast<void>(std::signal(timer, SIG_DFL));
    sigdelset(&others, timer);
  }
  pthread_sigmask(SIG_SETMASK, &others, nullptr);
  setitimer(ITIMER_PROF, &processor_time, nullptr);
  alarm(clock_seconds);
}

std::string spell_in_child(const std::string& symbol) {
  void* const shared = mmap(nullptr, longest_spelling + 1, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) {
    return "";
  }
  // Unlike `fork`, this runs none of the host's handlers, and sends it no SIGCHLD.
  const auto child = static_cast<pid_t>(syscall(SYS_clone, 0, 0, 0, 0, 0));
  if (child == 0) {
    set_deadlines();
    const std::string text = spell(symbol);
    text.copy(static_cast<char*>(shared), longest_spelling);
    syscall(SYS_exit, text.size() > longest_spelling ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  int status = EXIT_FAILURE;
  while (child > 0 && waitpid(child, &status, __WALL) == -1 && errno == EINTR) {
  }
  std::string text = status == EXIT_SUCCESS ? static_cast<const char*>(shared) : "";
  munmap(shared, longest_spelling + 1);
  return text;
}

// A trace of unwinding asks for the same few names again and again.
std::string spell_in_child_once(const std::string& symbol) {
  constexpr size_t most_kept = 256;
  struct Known {
    std::mutex mutex;
    std::unordered_map<std::string, std::string> spellings;
  };
  // Not a thread_local, whose destructor would keep the shared library from being unloaded.
  static Known& known = lasting(new Known);

  std::unique_lock lock{known.mutex};
  if (const auto found = known.spellings.find(symbol); found != known.spellings.end()) {
    return found->second;
  }
  lock.unlock();
  std::string spelling = spell_in_child(symbol);
  lock.lock();
  if (known.spellings.size() >= most_kept) {
    known.spellings.clear();
  }
  return known.spellings[symbol] = std::move(spelling);
}

}  // namespace

std::string demangle(std::string_view name) {
  std::string symbol{name};
  // Without the prefix, a C function named `f` would be read as the type `float`.
  const bool is_rust_v0 = symbol.starts_with("_R");
  if (!symbol.starts_with("_Z") && !is_rust_v0) {
    return symbol;
  }
  // That scheme refers to earlier parts with a B.
  const bool is_risky = is_rust_v0 ? symbol.find('B') != std::string::npos : may_explode(symbol);
  const std::string text = is_risky ? spell_in_child_once(symbol) : spell(symbol);
  return text.empty() ? symbol : text;
}

}  // namespace backstop::rt
