#include "wasi/process.h"

#include <backstop/error.h>

#include <algorithm>
#include <utility>

#include "wasi/error.h"

namespace backstop::wasi {
namespace {

constexpr size_t standard_stream_count = 3;

Descriptor standard_stream(std::shared_ptr<File> file, Rights direction) {
  Rights rights = right::of_stream | right::of_socket | direction;
  // wasi-libc's isatty looks for a character device without these.
  if (file->is_terminal()) {
    rights &= ~right::seeking;
  }
  return {.file = std::move(file), .rights = rights};
}

}  // namespace

Process::Process(WasiOptions options)
    : arguments_(std::move(options.arguments)),
      environment_(std::move(options.environment)),
      descriptors_(options.max_descriptors) {
  if (standard_stream_count + options.directories.size() > options.max_descriptors) {
    throw ResourceError("max_descriptors leaves no room for the streams and directories");
  }
  descriptors_.add(standard_stream(open_input(std::move(options.standard_input)), right::fd_read));
  const BrokenPipe broken_pipe =
      options.exit_on_broken_pipe ? BrokenPipe::exits : BrokenPipe::fails;
  for (OutputStream* stream : {&options.standard_output, &options.standard_error}) {
    descriptors_.add(
        standard_stream(open_output(std::move(*stream), broken_pipe), right::fd_write));
  }

  for (DirectoryGrant& grant : options.directories) {
    if (grant.guest_path.empty()) {
      grant.guest_path = grant.host_path;
    }
    const Access access = grant.read_only ? Access::read_only : Access::read_write;
    const std::shared_ptr<Directory> root = Directory::open_root(grant.host_path, access);
    descriptors_.add({.file = root,
                      .rights = right::of_directory,
                      .inheritable = right::of_directory | right::of_file,
                      .guest_path = grant.guest_path,
                      .is_preopened = true});
    grants_.push_back({std::move(grant), root});
  }
}

void Process::set_default_variable(const std::string& name, const std::string& value) {
  const std::string prefix = name + '=';
  const auto sets_name = [&](const std::string& entry) { return entry.starts_with(prefix); };
  if (std::ranges::none_of(environment_, sets_name)) {
    environment_.push_back(prefix + value);
  }
}

void Process::write_text(uint32_t fd, std::string_view text, Waiter& waiter) {
  try {
    const std::shared_ptr<File> file = descriptors_.get(Fd{fd}, right::fd_write).file;
    file->write_all(text, std::nullopt, waiter);
  } catch (const CallError&) {
    return;
  } catch (const Interrupted&) {
    throw Trap(TrapKind::interrupted);
  }
}

}  // namespace backstop::wasi
