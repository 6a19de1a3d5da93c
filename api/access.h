// The one friend of the public classes: it makes them from their parts and takes them apart.
#pragma once

#include <backstop/backstop.h>
#include <backstop/detail/turn.h>

#include <exception>
#include <memory>
#include <utility>

namespace backstop::detail {

struct Access {
  // Calls a private constructor.
  template <typename Public, typename... Parts>
  static Public make(Parts&&... parts) {
    return Public(std::forward<Parts>(parts)...);
  }

  // Of a Func, Table, Memory, Global, AnyTag or Instance.
  template <typename Public>
  static const Handle& handle(const Public& object) {
    return object.handle_;
  }

  // Of an Engine, Module, Linker or Snapshot.
  template <typename Public>
  static const auto& state(const Public& object) {
    return object.state_;
  }

  static std::unique_ptr<Store> make_thread_store(const Engine& engine, const StoreLimits& limits,
                                                  ThreadGroup& group) {
    return std::unique_ptr<Store>{new Store{engine, limits, group}};
  }
  static const StoreId& id(const Store& store) { return store.id_; }

  static Ref make_ref(RefKind kind, StoreId store, Slot word, std::shared_ptr<void> root) {
    Ref ref;
    ref.kind_ = kind;
    ref.store_ = store;
    ref.word_ = word;
    ref.root_ = std::move(root);
    return ref;
  }
  static const StoreId& store(const Ref& ref) { return ref.store_; }
  static const void* root(const Ref& ref) { return ref.root_.get(); }
  static Slot word(const Ref& ref) { return ref.word_; }

  static Exception make_exception(const Handle& tag, const Ref& box) {
    Exception exception{tag};
    exception.box_ = box;
    return exception;
  }
  static const Handle& tag(const Exception& exception) { return exception.tag_; }
  static const Ref& box(const Exception& exception) { return exception.box_; }
  static const auto& inline_payload(const Exception& exception) { return exception.slots_; }

  static Trap make_trap(TrapKind kind, std::string message, Backtrace backtrace,
                        std::string_view detail = {}) {
    Trap trap{std::move(message)};
    trap.kind_ = kind;
    trap.backtrace_ = std::make_shared<const Backtrace>(std::move(backtrace));
    if (!detail.empty()) {
      trap.detail_ = std::make_shared<const std::string>(detail);
    }
    return trap;
  }
};

}  // namespace backstop::detail
