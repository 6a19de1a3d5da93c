// Exceptions and longjmp on several threads at once, and from one thread to others.
#include <pthread.h>

#include <atomic>
#include <csetjmp>
#include <cstdio>
#include <future>
#include <stdexcept>
#include <thread>
#include <vector>

namespace {

constexpr int rounds = 5000;
std::atomic<int> destroyed;

struct Left {
  virtual ~Left() = default;
  int left = 1;
};

struct Right {
  virtual ~Right() = default;
  int right = 2;
};

struct Both : Left, Right {
  ~Both() override { ++destroyed; }
};

[[gnu::noinline]] void jump(std::jmp_buf target, int value) {
  std::longjmp(target, value);
}

[[gnu::noinline]] int jump_back(int value) {
  std::jmp_buf target;
  const int result = setjmp(target);
  if (result == 0) {
    jump(target, value);
  }
  return result;
}

int throw_and_jump(int value) {
  int sum = 0;
  for (int round = 0; round < rounds; ++round) {
    try {
      throw value;
    } catch (int thrown) {
      sum += thrown + jump_back(value) + std::uncaught_exceptions();
    }
  }
  return sum;
}

// Each thread catches the one object as another of its bases.
template <typename Base, int Base::*Field>
int catch_as(const std::exception_ptr& shared) {
  int sum = 0;
  for (int round = 0; round < rounds; ++round) {
    try {
      std::rethrow_exception(shared);
    } catch (const Base& base) {
      sum += base.*Field;
    }
  }
  return sum;
}

void share_one_exception() {
  std::exception_ptr shared;
  std::thread{[&] {
    try {
      throw Both{};
    } catch (...) {
      shared = std::current_exception();
    }
  }}.join();
  auto left = std::async(std::launch::async, catch_as<Left, &Left::left>, shared);
  auto right = std::async(std::launch::async, catch_as<Right, &Right::right>, shared);
  std::printf("%d and %d\n", left.get(), right.get());
}

void end_a_thread_in_a_handler() {
  const auto routine = [](void* /*unused*/) -> void* {
    try {
      throw 1;
    } catch (int) {
      pthread_exit(nullptr);
    }
  };
  pthread_t thread{};
  pthread_create(&thread, nullptr, routine, nullptr);
  pthread_join(thread, nullptr);
  std::thread{[] { std::printf("inherited: %d\n", bool{std::current_exception()}); }}.join();
}

}  // namespace

int main() {
  end_a_thread_in_a_handler();

  std::vector<std::future<int>> sums;
  for (int value = 1; value <= 3; ++value) {
    sums.push_back(std::async(std::launch::async, throw_and_jump, value));
  }
  for (std::future<int>& sum : sums) {
    std::printf("%d\n", sum.get());
  }

  share_one_exception();
  std::printf("destroyed %d time\n", destroyed.load());

  try {
    std::async(std::launch::async, [] { throw std::range_error{"from a future"}; }).get();
  } catch (const std::runtime_error& error) {
    std::puts(error.what());
  }
}
