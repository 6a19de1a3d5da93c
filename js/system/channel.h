// Message channels. Either end may pass from one thread to another.
//
// A message is a text, which js/lib/web/clone.js writes and reads, with attachments for what a
// text cannot hold. It counts against --max-memory until it is received.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "js/system/agent.h"

namespace backstop::js {

struct SharedRange {
  std::shared_ptr<SharedBlock> block;
  size_t size;
};

/// The string is a copy of an ArrayBuffer.
using Attachment = std::variant<std::string, SharedRange, SharedMemory,
                                std::shared_ptr<const CountedModule>, std::shared_ptr<Endpoint>>;

struct Message {
  std::string text;
  std::vector<Attachment> attachments;
  std::unique_ptr<Charge> charge;
};

/// What has been sent to one end. Thread-safe.
class Inbox {
 public:
  /// It is dropped if the channel is closed.
  void deliver(Message message);
  void close();
  /// Rung whenever either happens.
  void set_doorbell(std::shared_ptr<Doorbell> doorbell);

  struct Delivery {
    std::optional<Message> message;
    bool is_closed;
  };
  Delivery take();
  /// Whether it is closed, and nothing is left to take.
  bool has_ended();

 private:
  std::mutex mutex_;
  std::deque<Message> messages_;
  std::shared_ptr<Doorbell> doorbell_;
  bool is_closed_ = false;
};

/// The channel closes when either end is gone.
struct Endpoint {
  Endpoint(std::shared_ptr<Inbox> own, std::shared_ptr<Inbox> other)
      : own(std::move(own)), other(std::move(other)) {}
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;
  ~Endpoint() { other->close(); }

  std::shared_ptr<Inbox> own;
  std::shared_ptr<Inbox> other;
};

struct PortObject final : Native {
  static constexpr const char* name = "a port";
  /// Null once it is closed, or has been sent away.
  std::shared_ptr<Endpoint> endpoint;
};

/// The object through which `agent` uses `endpoint`.
JsValue make_port(Agent& agent, std::shared_ptr<Endpoint> endpoint);

}  // namespace backstop::js
