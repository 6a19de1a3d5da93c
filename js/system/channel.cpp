#include "js/system/channel.h"

#include <utility>

namespace backstop::js {

void Inbox::deliver(Message message) {
  const std::scoped_lock lock{mutex_};
  if (!is_closed_) {
    messages_.push_back(std::move(message));
  }
  if (doorbell_) {
    doorbell_->ring();
  }
}

void Inbox::close() {
  const std::scoped_lock lock{mutex_};
  is_closed_ = true;
  if (doorbell_) {
    doorbell_->ring();
  }
}

void Inbox::set_doorbell(std::shared_ptr<Doorbell> doorbell) {
  const std::scoped_lock lock{mutex_};
  doorbell_ = std::move(doorbell);
}

Inbox::Delivery Inbox::take() {
  const std::scoped_lock lock{mutex_};
  if (messages_.empty()) {
    return {std::nullopt, is_closed_};
  }
  Message first = std::move(messages_.front());
  messages_.pop_front();
  return {std::move(first), is_closed_};
}

bool Inbox::has_ended() {
  const std::scoped_lock lock{mutex_};
  return is_closed_ && messages_.empty();
}

JsValue make_port(Agent& agent, std::shared_ptr<Endpoint> endpoint) {
  auto port = std::make_unique<PortObject>();
  endpoint->own->set_doorbell(agent.doorbell());
  port->endpoint = std::move(endpoint);
  return agent.realm().wrap(std::move(port));
}

namespace {

JsValue make_channel(Agent& agent, const Arguments& /*arguments*/) {
  const auto first = std::make_shared<Inbox>();
  const auto second = std::make_shared<Inbox>();
  return agent.realm().array({make_port(agent, std::make_shared<Endpoint>(first, second)),
                              make_port(agent, std::make_shared<Endpoint>(second, first))});
}

Attachment attachment_of(Agent& agent, const JsValue& value) {
  JSContext* const context = agent.realm().context();
  if (const auto* module = Realm::unwrap<ModuleObject>(value.raw())) {
    return module->code;
  }
  if (const auto* memory = Realm::unwrap<MemoryObject>(value.raw())) {
    return SharedMemory{memory->memory};
  }
  if (auto* port = Realm::unwrap<PortObject>(value.raw()); port != nullptr && port->endpoint) {
    return std::move(port->endpoint);
  }
  size_t size = 0;
  const uint8_t* const bytes = JS_GetArrayBuffer(context, &size, value.raw());
  if (bytes == nullptr) {
    throw Thrown{};
  }
  if (std::shared_ptr<SharedBlock> block = agent.shared_buffers().block_at(bytes)) {
    return SharedRange{std::move(block), size};
  }
  return std::string{as_text({bytes, size})};
}

JsValue value_of(Agent& agent, const Attachment& attachment) {
  Objects& objects = agent.bridge().objects;
  if (const auto* range = std::get_if<SharedRange>(&attachment)) {
    return agent.shared_buffers().buffer_of(range->block, range->size);
  }
  if (const auto* memory = std::get_if<SharedMemory>(&attachment)) {
    return objects.object_of(memory->in(agent.realm().store()));
  }
  if (const auto* code = std::get_if<std::shared_ptr<const CountedModule>>(&attachment)) {
    return objects.object_of(*code);
  }
  if (const auto* endpoint = std::get_if<std::shared_ptr<Endpoint>>(&attachment)) {
    return make_port(agent, *endpoint);
  }
  return agent.realm().buffer(std::get<std::string>(attachment));
}

JsValue post(Agent& agent, const Arguments& arguments) {
  const std::shared_ptr<Endpoint> endpoint = arguments.native<PortObject>(0).endpoint;
  Message message{arguments.text(1), {}, nullptr};
  uint64_t size = sizeof message + message.text.size();
  const JsValue values = arguments.value(2);
  for (uint32_t index = 0; index < values.length(); ++index) {
    const Attachment& added =
        message.attachments.emplace_back(attachment_of(agent, values.at(index)));
    const auto* copy = std::get_if<std::string>(&added);
    size += sizeof added + (copy == nullptr ? 0 : copy->size());
  }
  message.charge = std::make_unique<Charge>(agent.realm().heap().account(), size);
  if (endpoint) {
    endpoint->other->deliver(std::move(message));
  }
  return {};
}

// Returns the text and the attachments; or else null if the channel is closed, or undefined.
JsValue receive(Agent& agent, const Arguments& arguments) {
  Realm& realm = agent.realm();
  const std::shared_ptr<Endpoint> endpoint = arguments.native<PortObject>(0).endpoint;
  const auto [message, is_closed] = endpoint ? endpoint->own->take() : Inbox::Delivery{{}, true};
  if (!message) {
    return is_closed ? realm.own(JS_NULL) : JsValue{};
  }
  const JsValue values = realm.array();
  for (uint32_t index = 0; index < message->attachments.size(); ++index) {
    values.set(index, value_of(agent, message->attachments[index]));
  }
  return realm.array({realm.string(message->text), values});
}

JsValue has_ended(Agent& agent, const Arguments& arguments) {
  const std::shared_ptr<Endpoint> endpoint = arguments.native<PortObject>(0).endpoint;
  return agent.realm().boolean(!endpoint || endpoint->own->has_ended());
}

JsValue close_port(Agent& agent, const Arguments& arguments) {
  arguments.native<PortObject>(0).endpoint.reset();
  agent.doorbell()->ring();
  return {};
}

}  // namespace

void define_channel_methods(Agent& agent, const JsValue& target) {
  define_methods<Agent>(agent.realm(), target, agent,
                        {{"makeChannel", make_channel},
                         {"post", post},
                         {"receive", receive},
                         {"hasEnded", has_ended},
                         {"closePort", close_port}});
}

}  // namespace backstop::js
