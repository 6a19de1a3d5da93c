// All that the host keeps for one guest: its command line, grants and descriptors.
#pragma once

#include <backstop/wasi.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posix/descriptor_table.h"

namespace backstop::wasi {

// WASI is an encoding of that layer, and speaks its words throughout.
using namespace posix;

struct OpenGrant {
  DirectoryGrant grant;
  std::shared_ptr<Directory> root;
};

class Process {
 public:
  explicit Process(WasiOptions options);

  [[nodiscard]] const std::vector<std::string>& arguments() const { return arguments_; }
  [[nodiscard]] const std::vector<std::string>& environment() const { return environment_; }
  [[nodiscard]] const std::vector<OpenGrant>& grants() const { return grants_; }
  DescriptorTable& descriptors() { return descriptors_; }

  /// Sets an environment variable unless the embedder has.
  void set_default_variable(const std::string& name, const std::string& value);

  /// Writes a message of the host to one of the guest's descriptors, and ignores errors. It may
  /// throw Interrupted or PipeSignal.
  void write_text(Fd fd, std::string_view text, Waiter& waiter);

  void record_denial(std::string guest_path) { denied_path_ = std::move(guest_path); }
  [[nodiscard]] const std::optional<std::string>& denied_path() const { return denied_path_; }

 private:
  std::vector<std::string> arguments_;
  std::vector<std::string> environment_;
  std::vector<OpenGrant> grants_;
  DescriptorTable descriptors_;
  std::optional<std::string> denied_path_;
};

}  // namespace backstop::wasi
