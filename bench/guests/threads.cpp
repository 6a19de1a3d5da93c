// threads KIND THREADS ROUNDS: what it costs to start threads, to share a lock, to take turns, and
// to throw on several threads at once.
#include <condition_variable>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

#include "workload.h"

namespace {

std::mutex guard;
std::condition_variable changed;
uint32_t total;

struct Job {
  int thread;
  int threads;
  int rounds;
};

void create_and_join(Job job) {
  for (int round = 0; round < job.rounds; ++round) {
    std::thread{[round] { total += round; }}.join();
  }
}

void contend(Job job) {
  for (int round = 0; round < job.rounds; ++round) {
    const std::lock_guard lock{guard};
    total += round;
  }
}

void take_turns(Job job) {
  std::unique_lock lock{guard};
  for (int round = 0; round < job.rounds; ++round) {
    changed.wait(lock, [&] { return static_cast<int>(total) % job.threads == job.thread; });
    ++total;
    changed.notify_all();
  }
}

NOINLINE int throw_from(int depth, int value) {
  if (depth == 0) {
    throw value;
  }
  // Work after the call keeps the recursion from becoming a loop.
  return static_cast<int>(fold(throw_from(depth - 1, value), depth));
}

void throw_often(Job job) {
  constexpr int depth = 10;
  uint32_t sum = 0;
  for (int round = 0; round < job.rounds; ++round) {
    try {
      throw_from(depth, round);
    } catch (int value) {
      sum += value;
    }
  }
  const std::lock_guard lock{guard};
  total += sum;
}

}  // namespace

int main(int argc, char** argv) {
  const int threads = number_argument(argc, argv, 2);
  const int rounds = number_argument(argc, argv, 3);
  const std::string_view kind = argv[1];
  void (*work)(Job) = throw_often;
  if (kind == "create") {
    work = create_and_join;
  } else if (kind == "mutex") {
    work = contend;
  } else if (kind == "condition") {
    work = take_turns;
  }

  std::vector<std::thread> workers;
  workers.reserve(threads);
  for (int thread = 1; thread < threads; ++thread) {
    workers.emplace_back(work, Job{thread, threads, rounds});
  }
  // Under Node, only the main thread can return a worker to the pool at once.
  work(Job{0, threads, rounds});
  for (std::thread& worker : workers) {
    worker.join();
  }
  printf("%u\n", total);
}
