#include "wasi/guest/process.h"

#include <backstop/backtrace.h>
#include <backstop/error.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "api/internal.h"
#include "posix/error.h"
#include "posix/host_file.h"
#include "posix/tree/path.h"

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

void inherit_environment(Process& process) {
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (const size_t split = text.find('='); split != std::string::npos) {
      process.set_default_variable(text.substr(0, split), text.substr(split + 1));
    }
  }
}

}  // namespace

std::string host_working_directory() {
  std::error_code error;
  return std::filesystem::current_path(error);
}

Process::Process(WasiOptions options)
    : working_directory_(std::move(options.working_directory)),
      is_trusted_(options.allow_all),
      arguments_(std::move(options.arguments)),
      environment_(std::move(options.environment)),
      thread_linker_(std::move(options.link_thread)),
      descriptors_(options.max_descriptors) {
  if (is_trusted_) {
    inherit_environment(*this);
    options.directories.insert(options.directories.begin(), {.host_path = "."});
  }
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
    preopen(root, grant.guest_path);
    grants_.push_back({std::move(grant), root});
  }
  if (is_trusted_) {
    preopen(grants_.front().root, host_working_directory());
  }
  preopen_working_directory();
}

void Process::preopen(std::shared_ptr<Directory> directory, const std::string& guest_path) {
  descriptors_.add({.file = std::move(directory),
                    .rights = right::of_directory,
                    .inheritable = right::of_directory | right::of_file,
                    .guest_path = guest_path,
                    .is_preopened = true});
}

// WASI has no working directory, but its C library looks for relative paths in the last ".". An
// Emscripten guest may also start outside the grants, so it is no error if none has the directory.
void Process::preopen_working_directory() {
  if (working_directory_.empty()) {
    return;
  }
  const std::string path = normal_path(working_directory_);
  std::shared_ptr<Directory> innermost;
  std::string top;
  descriptors_.for_each([&](Fd /*fd*/, const Descriptor& descriptor) {
    const std::string name = normal_path(descriptor.guest_path);
    if (descriptor.is_preopened && is_within(path, name) && name.size() >= top.size()) {
      innermost = std::static_pointer_cast<Directory>(descriptor.file);
      top = name;
    }
  });
  try {
    if (innermost) {
      const auto opened =
          innermost->open("./" + path.substr(top.size()), O_RDONLY | O_DIRECTORY, 0);
      preopen(std::static_pointer_cast<Directory>(opened), ".");
    }
  } catch (const CallError& failure) {
    working_directory_failure_ = failure;
    return;
  }
  working_directory_failure_ = innermost ? std::nullopt : std::optional{CallError{ENOENT}};
}

void Process::declare_grants_to(const Engine& engine) const {
  for (const auto& [grant, root] : grants_) {
    if (!grant.read_only) {
      internal::distrust_directory(engine, grant.host_path);
    }
  }
}

void Process::require_working_directory() const {
  if (working_directory_failure_) {
    throw unusable_working_directory(*working_directory_failure_);
  }
}

ResourceError Process::unusable_working_directory(CallError failure) const {
  return ResourceError{fmt::format("the guest cannot start in '{}': {}",
                                   printable(working_directory_), describe(failure))};
}

std::optional<std::string_view> Process::find_variable(std::string_view name) const {
  for (const std::string_view entry : environment_) {
    if (entry.starts_with(name) && entry.substr(name.size()).starts_with('=')) {
      return entry.substr(name.size() + 1);
    }
  }
  return std::nullopt;
}

void Process::set_default_variable(const std::string& name, const std::string& value) {
  if (!find_variable(name)) {
    environment_.push_back(name + '=' + value);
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
