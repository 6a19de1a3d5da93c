// A pipe in memory, with a name or without.
//
// Both of its ends belong to one guest, which nothing could wake if it waited. So a pipe never
// fills up before its volume does, and a read that would have to wait fails with EAGAIN, as under
// Node.
#pragma once

#include <deque>
#include <memory>

#include "posix/tree/node.h"

namespace backstop::posix {

class Pipe final : public Node {
 public:
  Pipe(std::shared_ptr<Volume> volume, mode_t permissions);

  Descriptor open(int flags) override;

 private:
  class End;

  std::deque<char> bytes_;
  int readers_ = 0;
  int writers_ = 0;
};

}  // namespace backstop::posix
