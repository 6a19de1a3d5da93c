#include "wasi/guest/process.h"

#include <backstop/backtrace.h>
#include <backstop/error.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "posix/error.h"
#include "posix/host_file.h"

namespace backstop::wasi {
namespace {

constexpr size_t standard_stream_count = 3;

std::shared_ptr<File> open_input(InputStream stream) {
  if (const auto* descriptor = std::get_if<HostDescriptor>(&stream)) {
    return std::make_shared<HostFile>(descriptor->number, BrokenPipe::fails);
  }
  return text_input(std::get<std::string>(std::move(stream)));
}

std::shared_ptr<File> open_output(OutputStream stream, BrokenPipe broken_pipe) {
  if (const auto* descriptor = std::get_if<HostDescriptor>(&stream)) {
    return std::make_shared<HostFile>(descriptor->number, broken_pipe);
  }
  return callback_output(std::get<OutputCallback>(std::move(stream)));
}

std::shared_ptr<Directory> open_grant(const DirectoryGrant& grant) {
  const Access access = grant.read_only ? Access::read_only : Access::read_write;
  std::shared_ptr<Directory> root;
  try {
    root = Directory::open_root(grant.host_path, access);
    root->check_access(".", F_OK);
    return root;
  } catch (const CallError& failure) {
    const std::string_view problem =
        root ? "openat2 (Linux 5.8 or later) cannot confine paths to" : "cannot open directory";
    throw ResourceError(
        fmt::format("{} '{}': {}", problem, printable(grant.host_path), describe(failure)));
  }
}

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
      options.exit_on_broken_pipe ? BrokenPipe::signals : BrokenPipe::fails;
  for (OutputStream* stream : {&options.standard_output, &options.standard_error}) {
    descriptors_.add(
        standard_stream(open_output(std::move(*stream), broken_pipe), right::fd_write));
  }

  for (DirectoryGrant& grant : options.directories) {
    if (grant.guest_path.empty()) {
      grant.guest_path = grant.host_path;
    }
    const std::shared_ptr<Directory> root = open_grant(grant);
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

void Process::write_text(Fd fd, std::string_view text, Waiter& waiter) {
  try {
    const std::shared_ptr<File> file = descriptors_.get(fd, right::fd_write).file;
    file->write_all(text, std::nullopt, waiter);
  } catch (const CallError&) {
    return;
  }
}

}  // namespace backstop::wasi
