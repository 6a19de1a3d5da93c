#include "posix/tree/devices.h"

#include <fcntl.h>
#include <sys/random.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "posix/error.h"

namespace backstop::posix {
namespace {

constexpr std::array<std::string_view, 3> stream_paths{"/dev/stdin", "/dev/stdout", "/dev/stderr"};
// What Node says that those streams are.
constexpr std::array<std::string_view, 3> terminal_paths{"/dev/tty", "/dev/tty", "/dev/tty1"};

class Device final : public Node {
 public:
  using Opener = std::function<Descriptor(std::shared_ptr<Node> device, int flags)>;

  Device(std::shared_ptr<Volume> volume, Opener opener)
      : Node(std::move(volume), S_IFCHR | DEFFILEMODE), opener_(std::move(opener)) {}

  Descriptor open(int flags) override { return opener_(shared_from_this(), flags); }

 private:
  Opener opener_;
};

// Fills the beginning of a buffer, and returns how much of it.
using Source = size_t (*)(std::span<char> buffer);

size_t nothing(std::span<char> /*buffer*/) {
  return 0;
}

size_t zeros(std::span<char> buffer) {
  std::ranges::fill(buffer, 0);
  return buffer.size();
}

size_t random_bytes(std::span<char> buffer) {
  constexpr size_t most_at_once = size_t{1} << 20U;
  const size_t size = std::min(buffer.size(), most_at_once);
  return checked(retry([&] { return ::getrandom(buffer.data(), size, 0); }));
}

// Reads from a source, and discards what is written.
class Generator final : public OpenNode {
 public:
  Generator(std::shared_ptr<Node> device, int flags, Source source)
      : OpenNode(std::move(device), flags), source_(source) {}

  size_t read(Buffers buffers, std::optional<int64_t> /*offset*/, Waiter& /*waiter*/) override {
    size_t total = 0;
    for (const iovec& buffer : buffers) {
      const size_t size = source_({static_cast<char*>(buffer.iov_base), buffer.iov_len});
      total += size;
      if (size < buffer.iov_len) {
        break;
      }
    }
    return total;
  }

  size_t write(Buffers buffers, std::optional<int64_t> /*offset*/, Waiter& /*waiter*/) override {
    return total_size(buffers);
  }

  int64_t seek(int64_t /*offset*/, int /*whence*/) override { return 0; }

 private:
  Source source_;
};

// As under Node, this is the guest's first standard input together with one of its first outputs.
class Terminal final : public File {
 public:
  Terminal(std::shared_ptr<Node> device, std::shared_ptr<File> input, std::shared_ptr<File> output)
      : File(Access::read_only),
        device_(std::move(device)),
        input_(std::move(input)),
        output_(std::move(output)) {}

  size_t read(Buffers buffers, std::optional<int64_t> offset, Waiter& waiter) override {
    require(!offset, ESPIPE);
    return input_->read(buffers, offset, waiter);
  }

  size_t write(Buffers buffers, std::optional<int64_t> offset, Waiter& waiter) override {
    require(!offset, ESPIPE);
    return output_->write(buffers, offset, waiter);
  }

  [[nodiscard]] struct stat status() const override { return device_->status(); }
  [[nodiscard]] uint64_t available() const override { return input_->available(); }
  [[nodiscard]] std::optional<int> find_descriptor() const override {
    return input_->is_terminal() ? input_->find_descriptor() : std::nullopt;
  }

 private:
  std::shared_ptr<Node> device_;
  std::shared_ptr<File> input_;
  std::shared_ptr<File> output_;
};

Device::Opener generator_of(Source source) {
  return [source](std::shared_ptr<Node> device, int flags) -> Descriptor {
    return {std::make_shared<Generator>(std::move(device), flags, source),
            rights_of_mode(flags, right::of_device)};
  };
}

Device::Opener terminal_of(const std::shared_ptr<File>& input,
                           const std::shared_ptr<File>& output) {
  return [input, output](std::shared_ptr<Node> device, int flags) -> Descriptor {
    return {std::make_shared<Terminal>(std::move(device), input, output),
            rights_of_mode(flags, right::of_device)};
  };
}

void list_descriptors(const DescriptorTable& descriptors, MemoryFolder& folder) {
  folder.clear();
  descriptors.for_each([&](Fd fd, const Descriptor& descriptor) {
    const auto number = static_cast<size_t>(fd);
    std::string target = descriptor.guest_path;
    if (target.empty()) {
      target = number < terminal_paths.size() ? terminal_paths.at(number) : "pipe";
    }
    folder.put(std::to_string(number), std::make_shared<SymbolicLink>(folder.volume(), target));
  });
  folder.Node::set_mode(S_IRUSR | S_IXUSR);
}

}  // namespace

StandardStreams::StandardStreams(DescriptorTable& descriptors)
    : input(descriptors.get(Fd::input).file),
      output(descriptors.get(Fd::output).file),
      error(descriptors.get(Fd::error).file) {}

void add_devices(Tree& tree, DescriptorTable& descriptors, const StandardStreams& streams) {
  unsigned count = 0;
  const auto add = [&](std::string_view path, Device::Opener opener) {
    auto device = std::make_shared<Device>(tree.volume(), std::move(opener));
    device->set_device(makedev(1, ++count));
    tree.add(std::string{path}, std::move(device), Conflict::memory_wins);
  };
  add("/dev/null", generator_of(nothing));
  add("/dev/zero", generator_of(zeros));
  add("/dev/random", generator_of(random_bytes));
  add("/dev/urandom", generator_of(random_bytes));
  add("/dev/tty", terminal_of(streams.input, streams.output));
  add("/dev/tty1", terminal_of(streams.input, streams.error));
  for (const Fd fd : {Fd::input, Fd::output, Fd::error}) {
    add(stream_paths.at(static_cast<size_t>(fd)),
        [&descriptors, fd](const std::shared_ptr<Node>& /*device*/, int /*flags*/) {
          return descriptors.get(fd);
        });
  }
  tree.add_folder("/dev/shm/tmp");
  tree.add_live_folder("/proc/self/fd",
                       [&descriptors, listed = uint64_t{0}](MemoryFolder& folder) mutable {
                         if (listed != descriptors.changes()) {
                           list_descriptors(descriptors, folder);
                           listed = descriptors.changes();
                         }
                       });
}

}  // namespace backstop::posix
