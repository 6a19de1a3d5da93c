// What a binding to another language needs beyond <backstop/backstop.h>: to find its own object for
// a handle, to supply any import, to put guest frames among its own, to count its own memory
// against a store's limit, and to keep its own compiled code between runs.
#pragma once

#include <backstop/backtrace.h>
#include <backstop/caller.h>
#include <backstop/func.h>
#include <backstop/instance.h>
#include <backstop/module.h>
#include <backstop/store.h>
#include <backstop/value.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace backstop {

/// Tells the things of one store apart. A function has the same one as a reference to it. That of
/// a struct, an array or an exception may be given to another once nothing refers to it.
enum class Identity : std::uint64_t {};

/// The identity of what a handle names.
Identity identity_of(const Extern& entity);
Identity identity_of(const Ref& ref);

/// A host function for `module.imports()[position]`, with exactly that type, even if it is one
/// that the host could not declare. Throws `UsageError` if that is not a function.
Func make_import(Store& store, const Module& module, std::size_t position,
                 DynamicCallable callable);

/// Whether it has only integers and floats, and at most one result. The next two are for such
/// types, and several times faster than `Value`s. A number is its bits, and no result is 0.
bool has_only_numbers(const FuncType& type);

using NumberCallable =
    std::function<Result<std::uint64_t>(Caller& caller, std::span<const std::uint64_t> args)>;

/// Like `make_import`. The arguments are valid only until the store is next used.
Func make_number_import(Store& store, const Module& module, std::size_t position,
                        NumberCallable callable);

/// Like `Func::try_call`.
Result<std::uint64_t> call_with_numbers(const Func& func, std::span<const std::uint64_t> args);

/// Lets each instance that imports `from` use `to` instead, to save a step on the way there. The
/// two must behave alike, since code that is running may keep to `from`. Throws `UsageError` unless
/// they have one store and one type.
void redirect_imports(const Func& from, const Func& to);

/// The index of `func` in the module that defines it, or that `make_import` made it for; else 0.
std::uint32_t index_of(const Func& func);

/// The contents of all custom sections called `name`, in order, valid as long as the module.
std::vector<std::span<const std::uint8_t>> custom_sections(const Module& module,
                                                           std::string_view name);

/// The place of a running host function among the guest frames of its stack, which stays the same
/// when it calls a guest in turn. Making one costs next to nothing. Valid as long as its `Caller`.
class StackMark {
 public:
  /// Marks the call that `caller` describes, which must be the innermost.
  explicit StackMark(const Caller& caller);

  /// The guest frames that led here from `outer`, a mark further out. If that is null or on
  /// another stack, all of this stack that led here. At most `most` are listed, and the rest only
  /// counted, which is cheap.
  [[nodiscard]] Backtrace frames_since(const StackMark* outer,
                                       std::uint64_t most = UINT64_MAX) const;

 private:
  const Caller* caller_;
  const void* frames_;
};

/// One line of a backtrace for people, in parts that are printable.
struct BacktraceLine {
  /// A function's name, or a note on the frames that are left out here.
  std::string subject;
  /// An offset or a place in the source. Empty for a note.
  std::string place;
  /// How many frames lie further in.
  std::uint64_t depth = 0;
};

/// What `to_string` lists.
std::vector<BacktraceLine> lines_of(const Backtrace& backtrace);

/// Like `memmove`, but where a large `source` has only zeros, pages of `target` that nothing has
/// touched stay so, and take no memory. Both must lie in a `Memory` or come from `malloc`.
void copy_sparsely(std::span<const std::uint8_t> source, std::uint8_t* target);

/// Counts what the host keeps for a guest against the `max_memory` of a store. Copies draw on the
/// same limit. Any thread may use one, also after the store is gone.
class MemoryAccount {
 public:
  /// An account on the limit of `store`.
  explicit MemoryAccount(const Store& store);

  /// Takes `bytes` from what is left, unless there is less.
  [[nodiscard]] bool try_charge(std::uint64_t bytes) const;

  /// Gives back what has been charged.
  void refund(std::uint64_t bytes) const;

  /// How many more bytes could be charged.
  [[nodiscard]] std::uint64_t room() const;

 private:
  std::shared_ptr<void> limit_;
};

/// A store for another thread, with the engine and limits of `store`. The two draw on one
/// `max_memory`. Its guests must not start threads once `store` is gone.
std::unique_ptr<Store> make_companion_store(Store& store);

/// What `keep_in_cache` was given for the same `kind` and `source`, by this build of the program,
/// if the engine's code cache still has it. It can be trusted as far as the machine code there.
std::optional<std::vector<std::uint8_t>> find_in_cache(const Engine& engine, std::string_view kind,
                                                       std::string_view source);

/// Does nothing if the engine has no code cache.
void keep_in_cache(const Engine& engine, std::string_view kind, std::string_view source,
                   std::span<const std::uint8_t> result);

}  // namespace backstop
