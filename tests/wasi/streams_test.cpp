// Standard streams, pipes, sockets, polling, and interruption of a guest that waits.

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>
#include <chrono>
#include <csignal>
#include <thread>

#include "posix/unique_fd.h"
#include "tests/wasi/guest.h"

namespace backstop::test {
namespace {

using namespace std::chrono_literals;
using posix::UniqueFd;

constexpr uint64_t one_hour = 3'600'000'000'000;

// Both ends block, like those that a shell makes.
struct Channel {
  static Channel pipe() {
    std::array<int, 2> ends{};
    EXPECT_EQ(::pipe(ends.data()), 0);
    return {UniqueFd(ends[0]), UniqueFd(ends[1])};
  }

  static Channel sockets() {
    std::array<int, 2> ends{};
    EXPECT_EQ(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
    return {UniqueFd(ends[0]), UniqueFd(ends[1])};
  }

  void send(std::string_view text) const {
    EXPECT_EQ(::write(writer.get(), text.data(), text.size()), std::ssize(text));
  }

  [[nodiscard]] std::string receive_all() const {
    std::string text;
    std::array<char, 1000> piece{};
    for (ssize_t size = 0; (size = ::read(reader.get(), piece.data(), piece.size())) > 0;) {
      text.append(piece.data(), size);
    }
    return text;
  }

  UniqueFd reader;
  UniqueFd writer;
};

struct Subscription {
  enum Type : uint64_t { clock, readable, writable };

  uint64_t user_data;
  Type type;
  uint64_t clock_or_fd;
  uint64_t timeout = 0;
  uint64_t precision = 0;
  uint64_t is_absolute = 0;
};

struct Event {
  uint64_t user_data;
  uint16_t error;
  uint8_t type;
  uint64_t available;
  uint16_t hangup;
};

class Streams : public GuestTest {
 protected:
  std::vector<Event> poll(const std::vector<Subscription>& subscriptions) {
    const size_t count = subscriptions.size();
    const uint64_t input =
        put({reinterpret_cast<const char*>(subscriptions.data()), count * sizeof(Subscription)});
    const uint64_t output = allocate(count * sizeof(Event));
    EXPECT_EQ(call("poll_oneoff", {input, output, count, result}), error::none);
    std::vector<Event> events(word_at(result));
    for (size_t index = 0; index < events.size(); ++index) {
      events[index] = at<Event>(output + (index * sizeof(Event)));
    }
    return events;
  }

  uint64_t monotonic_time() {
    EXPECT_EQ(call("clock_time_get", {1, 0, result}), error::none);
    return at<uint64_t>(result);
  }

  void expect_interrupted(const std::function<void()>& block) {
    const std::jthread timer([interrupter = store.interrupter()] {
      std::this_thread::sleep_for(20ms);
      interrupter.interrupt();
    });
    const Result<> outcome = attempt(block);
    ASSERT_NE(outcome.failure().trap(), nullptr);
    EXPECT_EQ(outcome.failure().trap()->kind(), TrapKind::interrupted);
  }
};
INSTANTIATE_TEST_SUITE_P(, Streams, testing::ValuesIn(configurations()), configuration_name);

TEST_P(Streams, AreCapturedAndFedFromMemory) {
  std::string out;
  std::string err;
  start(
      {.standard_input = "abcde", .standard_output = capture(out), .standard_error = capture(err)});
  EXPECT_EQ(poll({{1, Subscription::readable, 0}}).at(0).available, 5U);
  EXPECT_EQ(read(0, 3), "abc");
  EXPECT_EQ(read(0, 3), "de");
  EXPECT_EQ(read(0, 3), "");
  EXPECT_EQ(call("fd_write", {1, put_buffers({"o", "ut"}), 2, result}), error::none);
  write(2, std::string("e\0r", 3));
  EXPECT_EQ(out, "out");
  EXPECT_EQ(err, std::string("e\0r", 3));
  EXPECT_EQ(call("fd_seek", {1, 0, 0, result}), error::spipe);
  EXPECT_EQ(call("fd_write", {0, put_buffers({"x"}), 1, result}), error::badf);
}

TEST_P(Streams, CanBeMovedAsideAndBack) {
  std::string out;
  start({.directories = {{folder.path()}}, .standard_output = capture(out)});
  const uint32_t log = open("log", create, all_rights);
  const uint32_t saved = open("log");
  EXPECT_EQ(call("fd_renumber", {1, saved}), error::none);
  EXPECT_EQ(call("fd_renumber", {log, 1}), error::none);
  write(1, "redirected");
  EXPECT_EQ(call("fd_renumber", {saved, 1}), error::none);
  write(1, "restored");
  EXPECT_EQ(read_file(folder.path("log")), "redirected");
  EXPECT_EQ(out, "restored");
}

TEST_P(Streams, ACallbackMayCallTheGuestOrThrow) {
  start({.standard_output = [&](std::string_view) { call("fd_close", {1}); },
         .standard_error = [](std::string_view) { throw std::range_error("full"); }});
  write(1, "text");
  EXPECT_EQ(call("fd_close", {1}), error::badf);
  EXPECT_THROW(write(2, "text"), std::range_error);
}

TEST_P(Streams, TheHostsDescriptorsStayAsTheyWere) {
  const std::string path = folder.write("log", "kept");
  const UniqueFd log(::open(path.c_str(), O_RDWR | O_APPEND));
  const int flags = ::fcntl(log.get(), F_GETFL);
  start({.standard_output = HostDescriptor{log.get()}});
  EXPECT_EQ(call("fd_fdstat_set_flags", {1, nonblocking}), error::none);
  EXPECT_EQ(call("fd_filestat_set_size", {1, 0}), error::notcapable);
  EXPECT_EQ(call("fd_read", {1, put_buffers({"?"}), 1, result}), error::badf);
  write(1, "!");
  EXPECT_EQ(call("fd_close", {1}), error::none);
  EXPECT_EQ(::fcntl(log.get(), F_GETFL), flags);
  EXPECT_EQ(read_file(path), "kept!");
}

TEST_P(Streams, AReadReturnsWhatAPipeHas) {
  Channel pipe = Channel::pipe();
  start({.standard_input = HostDescriptor{pipe.reader.get()}});
  EXPECT_EQ(read(0, 0), "");
  pipe.send("short");
  EXPECT_EQ(read(0), "short");
  EXPECT_EQ(call("fd_fdstat_set_flags", {0, nonblocking}), error::none);
  EXPECT_EQ(call("fd_read", {0, put_buffers({"?"}), 1, result}), error::again);
  pipe.writer = {};
  EXPECT_EQ(read(0), "");
}

TEST_P(Streams, AWriteLargerThanAPipeArrivesWhole) {
  Channel pipe = Channel::pipe();
  start({.standard_output = HostDescriptor{pipe.writer.get()}});
  const std::vector<std::string> pieces = {std::string(300'001, 'a'), "", std::string(5000, 'b')};
  std::string received;
  std::jthread reader([&] { received = pipe.receive_all(); });
  EXPECT_EQ(call("fd_write", {1, put_buffers(pieces), 3, result}), error::none);
  EXPECT_EQ(word_at(result), 305'001U);
  pipe.writer = {};
  reader.join();
  EXPECT_TRUE(received == pieces[0] + pieces[2]);
}

TEST_P(Streams, ANonBlockingWriteIsShort) {
  const Channel pipe = Channel::pipe();
  start({.standard_output = HostDescriptor{pipe.writer.get()}});
  EXPECT_EQ(call("fd_fdstat_set_flags", {1, nonblocking}), error::none);
  const uint64_t buffers = put_buffers({std::string(2'000'000, 'x')});
  EXPECT_EQ(call("fd_write", {1, buffers, 1, result}), error::none);
  EXPECT_EQ(word_at(result), static_cast<uint64_t>(::fcntl(pipe.writer.get(), F_GETPIPE_SZ)));
  EXPECT_EQ(call("fd_write", {1, buffers, 1, result}), error::again);
}

TEST_P(Streams, AClosedPipeIsAnErrorAndNoSignal) {
  const auto previous = std::signal(SIGPIPE, SIG_DFL);
  Channel pipe = Channel::pipe();
  pipe.reader = {};
  start({.standard_output = HostDescriptor{pipe.writer.get()}});
  EXPECT_EQ(call("fd_write", {1, put_buffers({"x"}), 1, result}), error::pipe);
  EXPECT_EQ(std::signal(SIGPIPE, previous), SIG_DFL);
}

TEST_P(Streams, TheHostsSignalsDoNotEndAWait) {
  struct sigaction without_restart {};
  struct sigaction previous {};
  without_restart.sa_handler = [](int) {};
  ::sigaction(SIGUSR1, &without_restart, &previous);
  const Channel pipe = Channel::pipe();
  start({.standard_input = HostDescriptor{pipe.reader.get()}});
  std::jthread signaller([&, target = pthread_self()] {
    for (int count = 0; count < 20; ++count) {
      std::this_thread::sleep_for(1ms);
      pthread_kill(target, SIGUSR1);
    }
    pipe.send("late");
  });
  const uint64_t begin = monotonic_time();
  EXPECT_EQ(poll({{1, Subscription::clock, 1, 10'000'000}}).size(), 1U);
  EXPECT_GE(monotonic_time() - begin, 10'000'000U);
  EXPECT_EQ(read(0), "late");
  signaller.join();
  ::sigaction(SIGUSR1, &previous, nullptr);
}

TEST_P(Streams, PollReportsOnlyWhatHappened) {
  Channel pipe = Channel::pipe();
  start({.standard_input = HostDescriptor{pipe.reader.get()}});
  const Subscription input{1, Subscription::readable, 0};
  const Subscription never{2, Subscription::clock, 0, UINT64_MAX};
  const uint64_t soon = monotonic_time() + 2'000'000;

  std::vector<Event> events = poll({input, never, {3, Subscription::clock, 1, soon, 0, 1}});
  ASSERT_EQ(events.size(), 1U);
  EXPECT_EQ(events[0].user_data, 3U);
  EXPECT_GE(monotonic_time(), soon);

  events = poll({input, never, {4, Subscription::writable, 99}, {5, Subscription::clock, 9}});
  ASSERT_EQ(events.size(), 2U);
  EXPECT_EQ(events[0].error, error::badf);
  EXPECT_EQ(events[1].error, error::inval);

  pipe.send("abc");
  pipe.writer = {};
  events = poll({never, input});
  ASSERT_EQ(events.size(), 1U);
  EXPECT_EQ(events[0].type, Subscription::readable);
  EXPECT_EQ(events[0].available, 3U);
  EXPECT_EQ(events[0].hangup, 1);
  EXPECT_EQ(poll(std::vector<Subscription>(5000, input)).size(), 5000U);
  EXPECT_EQ(call("poll_oneoff", {result, result, 0, result}), error::inval);
}

TEST_P(Streams, InterruptionWakesAGuestThatWaits) {
  const Channel input = Channel::pipe();
  const Channel output = Channel::pipe();
  ASSERT_EQ(::mkfifo(folder.path("fifo").c_str(), S_IRWXU), 0);
  start({.directories = {{folder.path()}},
         .standard_input = HostDescriptor{input.reader.get()},
         .standard_output = HostDescriptor{output.writer.get()}});
  const uint32_t fifo = open("fifo");
  expect_interrupted([&] { poll({{1, Subscription::clock, 1, one_hour}}); });
  expect_interrupted([&] { read(0); });
  expect_interrupted([&] { read(fifo); });
  expect_interrupted([&] { write(1, std::string(2'000'000, 'x')); });
  input.send("still usable");
  EXPECT_EQ(read(0), "still usable");
}

TEST_P(Streams, AStreamThatIsASocketTakesSocketCalls) {
  const Channel in = Channel::sockets();
  const Channel out = Channel::sockets();
  start({.standard_input = HostDescriptor{in.reader.get()},
         .standard_output = HostDescriptor{out.writer.get()}});
  constexpr uint64_t peek = 1;
  constexpr uint64_t wait_all = 2;
  constexpr uint64_t stop_writing = 2;
  const uint64_t buffers = put_buffers({"????"});
  in.send("ab");
  EXPECT_EQ(call("sock_recv", {0, buffers, 1, peek, result, result + 8}), error::none);
  EXPECT_EQ(word_at(result), 2U);
  const std::jthread sender([&] {
    std::this_thread::sleep_for(5ms);
    in.send("cd");
  });
  EXPECT_EQ(call("sock_recv", {0, buffers, 1, wait_all, result, result + 8}), error::none);
  EXPECT_EQ(call("sock_send", {1, buffers, 1, 0, result}), error::none);
  EXPECT_EQ(call("sock_shutdown", {1, stop_writing}), error::none);
  EXPECT_EQ(out.receive_all(), "abcd");
  EXPECT_EQ(call("sock_send", {1, buffers, 1, 0, result}), error::pipe);
  EXPECT_EQ(call("sock_shutdown", {2, stop_writing}), error::notsock);
  EXPECT_EQ(call("sock_shutdown", {9, stop_writing}), error::badf);
}

TEST_P(Streams, AListeningSocketGivesConnections) {
  const Channel channel{UniqueFd(::socket(AF_UNIX, SOCK_STREAM, 0)),
                        UniqueFd(::socket(AF_UNIX, SOCK_STREAM, 0))};
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  folder.path("socket").copy(&address.sun_path[0], sizeof address.sun_path - 1);
  const auto* name = reinterpret_cast<const sockaddr*>(&address);
  ASSERT_EQ(::bind(channel.reader.get(), name, sizeof address), 0);
  ASSERT_EQ(::listen(channel.reader.get(), 1), 0);
  start({.standard_input = HostDescriptor{channel.reader.get()}});
  expect_interrupted([&] { call("sock_accept", {0, 0, result}); });

  ASSERT_EQ(::connect(channel.writer.get(), name, sizeof address), 0);
  channel.send("hello");
  ASSERT_EQ(call("sock_accept", {0, 0, result}), error::none);
  EXPECT_EQ(read(at<uint32_t>(result)), "hello");
}

}  // namespace
}  // namespace backstop::test
