// The JavaScript objects that stand for the things of a store, and the conversion of values.
//
// A thing has one object. Those of functions, memories, tables, globals and tags last as long as
// the store, as the things do. Those of structs, arrays and exceptions keep their thing alive, and
// are made again if it comes back after the script has let go of them.
#pragma once

#include <backstop/backstop.h>
#include <backstop/binding.h>

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "js/engine/realm.h"
#include "js/engine/shared_buffers.h"
#include "js/wasm/numbers.h"

namespace backstop::js {

/// A module with its share of --max-memory. Several threads may hold it.
struct CountedModule {
  CountedModule(const Store& store, std::span<const uint8_t> bytes)
      : charge(MemoryAccount{store}, bytes.size()),
        module(Module::from_bytes(store.engine(), bytes)) {}

  /// Keeps to the positions that it is first given, so that a script cannot make copies without
  /// end.
  const Module& with_inline_invokes(std::span<const size_t> positions) const;

  Charge charge;
  Module module;

 private:
  mutable std::once_flag is_derived_;
  mutable std::optional<Module> derived_;
};

struct ModuleObject final : Native {
  static constexpr const char* name = "a WebAssembly.Module";
  explicit ModuleObject(std::shared_ptr<const CountedModule> code) : code(std::move(code)) {}
  std::shared_ptr<const CountedModule> code;
};

struct MemoryObject final : Native {
  static constexpr const char* name = "a WebAssembly.Memory";
  explicit MemoryObject(const Memory& memory) : memory(memory) {}
  Memory memory;
  /// Null unless the memory is shared.
  std::shared_ptr<SharedBlock> block;
  /// Undefined until the script asks for it. It was made when the memory had `buffer_size` bytes.
  JsValue buffer;
  size_t buffer_size = 0;
  bool is_watched = false;
};

struct TableObject final : Native {
  static constexpr const char* name = "a WebAssembly.Table";
  explicit TableObject(const Table& table) : table(table), type(table.type()) {}
  Table table;
  TableType type;
};

struct GlobalObject final : Native {
  static constexpr const char* name = "a WebAssembly.Global";
  explicit GlobalObject(const Global& global) : global(global) {}
  Global global;
};

struct TagObject final : Native {
  static constexpr const char* name = "a WebAssembly.Tag";
  explicit TagObject(const AnyTag& tag) : tag(tag) {}
  AnyTag tag;
};

/// A struct, an array or an exception.
class HeapObject final : public Native {
 public:
  static constexpr const char* name = "a WebAssembly.Exception";
  using Index = std::unordered_map<Identity, JSValue>;

  HeapObject(const Ref& ref, Index& index) : ref_(ref), index_(index) {}
  ~HeapObject() override { index_.erase(identity_of(ref_)); }

  [[nodiscard]] const Ref& ref() const { return ref_; }

 private:
  Ref ref_;
  Index& index_;
};

class Calls;

class ExportedFunction final : public NativeFunction {
 public:
  static constexpr const char* name = "a function that WebAssembly exports";
  ExportedFunction(Calls& calls, const Func& func)
      : func(func), type(func.type()), has_only_numbers(passes_as_numbers(type)), calls_(calls) {}

  JSValue call(std::span<JSValueConst> arguments) override;

  Func func;
  FuncType type;
  bool has_only_numbers;
  /// The object that it belongs to.
  JSValueConst self = JS_UNDEFINED;

 private:
  Calls& calls_;
};

class Objects {
 public:
  /// The most that QuickJS's buffers can hold, in whole pages.
  static constexpr size_t largest_buffer = (size_t{2} << 30U) - page_size;

  Objects(Realm& realm, SharedBuffers& shared_buffers, Calls& calls)
      : realm_(realm), shared_buffers_(shared_buffers), calls_(calls) {}

  /// `classes` has those of the WebAssembly namespace, by name.
  void set_classes(JsValue classes) { classes_ = std::move(classes); }
  [[nodiscard]] JsValue class_named(const char* name) const { return classes_.get(name); }
  JsValue wrap(std::unique_ptr<Native> native, const char* class_name);
  [[noreturn]] void throw_as(const char* class_name, std::string_view message) const;

  JsValue object_of(const Extern& entity);
  JsValue object_of(std::shared_ptr<const CountedModule> code);
  /// Nothing unless `value` stands for an entity.
  static std::optional<Extern> entity_of(JSValueConst value);

  /// These are the specification's ToJSValue and ToWebAssemblyValue.
  JsValue to_js(const Value& value);
  Value to_wasm(JSValueConst value, ValueType type);
  /// Throws a TypeError if JavaScript has no values of that type.
  void require_convertible(ValueType type) const;

  /// Keeps an exception's object, with the properties that the script gave it, while it is likely
  /// to come back. Keeping it for as long as the exception would make a cycle through both heaps.
  void keep_for_a_while(JsValue exception);

  /// The memory itself, or as much of it as a buffer can hold.
  JsValue buffer_of(MemoryObject& object);
  /// Whether that has ever left out more than the last page of 2 GiB.
  [[nodiscard]] bool has_cut_a_buffer() const { return has_cut_a_buffer_; }
  [[nodiscard]] bool is_memory_buffer(JSValueConst value) const;
  /// Lets go of the buffer, and detaches it unless it is shared.
  void drop_buffer(MemoryObject& object);
  /// For a memory that an instance can reach, and so grow.
  void watch(MemoryObject& object);
  /// Must follow any run of Wasm before the script goes on.
  void notice_growth() {
    ++script_turns_;
    for (MemoryObject* object : watched_) {
      if (object->memory.bytes().size() != object->buffer_size) [[unlikely]] {
        drop_buffer(*object);
      }
    }
  }
  /// How often that has been, and so how often JavaScript has taken over from Wasm.
  [[nodiscard]] uint64_t script_turns() const { return script_turns_; }

 private:
  JsValue make_object(const Extern& entity);
  JsValue to_js(const Ref& ref);
  JsValue heap_object_of(const Ref& ref);
  Ref to_ref(JSValueConst value, HeapType heap);

  Realm& realm_;
  SharedBuffers& shared_buffers_;
  Calls& calls_;
  JsValue classes_;
  std::unordered_map<Identity, JsValue> entities_;
  /// It owns none of them: each removes itself.
  HeapObject::Index heap_objects_;
  std::deque<JsValue> recent_exceptions_;
  std::vector<MemoryObject*> memories_;
  std::vector<MemoryObject*> watched_;
  uint64_t script_turns_ = 0;
  bool has_cut_a_buffer_ = false;
};

}  // namespace backstop::js
