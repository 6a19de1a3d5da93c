#include "posix/descriptor_table.h"

#include <utility>

#include "posix/error.h"

namespace backstop::posix {

Descriptor* DescriptorTable::find(Fd fd) {
  const auto index = static_cast<size_t>(fd);
  return index < slots_.size() && slots_[index].file ? &slots_[index] : nullptr;
}

Descriptor& DescriptorTable::get(Fd fd, Rights needed) {
  Descriptor* descriptor = find(fd);
  require(descriptor != nullptr, EBADF);
  // The C libraries pass these on as they are, so they are what POSIX says.
  const Rights missing = needed & ~descriptor->rights;
  require((missing & (right::fd_read | right::fd_write)) == 0, EBADF);
  require((missing & right::seeking) == 0 || !descriptor->file->is_terminal(), ESPIPE);
  require(missing == 0, not_capable);
  return *descriptor;
}

Directory& DescriptorTable::directory(Fd fd, Rights needed) {
  auto* directory = dynamic_cast<Directory*>(&file(fd));
  require(directory != nullptr, ENOTDIR);
  get(fd, needed);
  return *directory;
}

Fd DescriptorTable::next_free(Fd lowest) {
  for (auto number = static_cast<uint32_t>(lowest); number < limit_; ++number) {
    if (find(Fd{number}) == nullptr) {
      return Fd{number};
    }
  }
  fail(EMFILE);
}

Fd DescriptorTable::add(Descriptor descriptor, Fd lowest) {
  const Fd fd = next_free(lowest);
  replace(fd, std::move(descriptor));
  return fd;
}

void DescriptorTable::replace(Fd fd, Descriptor descriptor) {
  const auto index = static_cast<size_t>(fd);
  require(index < limit_, EBADF);
  if (index >= slots_.size()) {
    slots_.resize(index + 1);
  }
  slots_[index] = std::move(descriptor);
  ++changes_;
}

void DescriptorTable::close(Fd fd) {
  get(fd) = {};
  ++changes_;
}

void DescriptorTable::for_each(const std::function<void(Fd, const Descriptor&)>& visit) const {
  for (uint32_t number = 0; number < slots_.size(); ++number) {
    if (slots_[number].file) {
      visit(Fd{number}, slots_[number]);
    }
  }
}

void DescriptorTable::close_preopened() {
  for (Descriptor& slot : slots_) {
    if (slot.is_preopened) {
      slot = {};
      ++changes_;
    }
  }
}

}  // namespace backstop::posix
