// A C or C++ library, as Emscripten builds it, for a host to call by its C names.
//
//   Library zlib{store, load_program(engine, "zlib.js")};
//   const auto sum = zlib.call<uint32_t>("crc32", 0, text, text.size());
//
// guest_values.h says which C++ types stand for which C types.
#pragma once

#include <backstop/backstop.h>
#include <backstop/emscripten.h>
#include <backstop/guest_values.h>
#include <backstop/task.h>

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace backstop {

namespace detail {

struct LibraryImage;

/// A callable of the host, in terms of C's values.
struct CFunction {
  /// As Emscripten spells one: the result and then the parameters, with p for a pointer.
  std::string signature;
  std::function<Value(Library& library, std::span<const Value> arguments)> body;
};

template <typename Callable>
CFunction to_c_function(Callable callable);

}  // namespace detail

/// The host's functions for a library to import: those that it declares with `EM_JS`, takes from a
/// `--js-library`, or leaves undefined.
class LibraryImports {
 public:
  /// Defines the function with this C name. See `Library::callback` for what `callable` may be.
  template <HostCallable Callable>
  LibraryImports& define(const std::string& name, Callable callable) {
    functions_.insert_or_assign(name, detail::to_c_function(std::move(callable)));
    return *this;
  }

 private:
  friend detail::LibraryState;

  std::map<std::string, detail::CFunction> functions_;
};

/// A library at one moment: its memory, its imports and callbacks, and the files that it has in
/// memory outside `/tmp`. Open files and timers are not part of it. Any number of threads may make
/// libraries from it.
class LibrarySnapshot {
 public:
  // Moving copies, so that no snapshot is ever empty.
  LibrarySnapshot(const LibrarySnapshot&) = default;
  LibrarySnapshot& operator=(const LibrarySnapshot&) = default;
  ~LibrarySnapshot() = default;

 private:
  friend Library;
  explicit LibrarySnapshot(std::shared_ptr<const detail::LibraryImage> image)
      : image_(std::move(image)) {}

  std::shared_ptr<const detail::LibraryImage> image_;
};

/// An initialised instance of a library. Copies name the same one, and are handles (store.h).
class Library {
 public:
  /// The default size of a task's C stack, which is Emscripten's own.
  static constexpr std::uint64_t default_c_stack = std::uint64_t{64} << 10U;

  /// Links `module`, which comes from `load_program`, and runs its constructors. Throws
  /// `LinkError`, or whatever a call can.
  Library(Store& store, const Module& module, const LibraryImports& imports = {},
          WasiOptions options = {});

  /// A fresh copy of a library, which shares the snapshot's pages until it writes to them.
  Library(Store& store, const LibrarySnapshot& snapshot, WasiOptions options = {});

  // Moving copies, so that no library is ever empty.
  Library(const Library&) = default;
  Library& operator=(const Library&) = default;
  ~Library() = default;

  /// Calls the exported function `name`. Strings and spans are copied into the guest for the time
  /// of the call. Throws `UsageError` if the function is not exported or the values do not fit it,
  /// or whatever a call can.
  template <typename Return = void, typename... Arguments>
  Return call(std::string_view name, const Arguments&... arguments) const {
    return call_func<Return>(function(name), arguments...);
  }

  /// The same through a function pointer.
  template <typename Return = void, typename... Arguments>
  Return call(Address pointer, const Arguments&... arguments) const {
    return call_func<Return>(function(pointer), arguments...);
  }

  /// A C function pointer to `callable`, which lasts as long as the store. A C++ exception or a
  /// `longjmp` from a call that it makes passes through it.
  ///
  /// Its first parameter may be `Library&`. The others, and its result, must have the sizes of the
  /// C function's. A string that it returns is from `malloc`, for the guest to free.
  template <HostCallable Callable>
  [[nodiscard]] Address callback(Callable callable) const {
    return add_callback(detail::to_c_function(std::move(callable)));
  }

  /// Zeroed memory in the guest's heap. Throws `ResourceError` if `malloc` fails.
  [[nodiscard]] GuestBuffer allocate(std::uint64_t size) const;

  /// The same with a copy of `text`, and a zero after it.
  [[nodiscard]] GuestBuffer copy(std::string_view text) const;

  /// The characters from `address` to the next zero, or `size` of them. These and the next two
  /// throw a `Trap` for an address out of bounds.
  [[nodiscard]] std::string string(Address address) const;
  [[nodiscard]] std::string string(Address address, std::uint64_t size) const;

  /// The same for a string that the caller must free, which this does.
  [[nodiscard]] std::string take_string(Address address) const;

  /// The pointer that is stored at `address`, as by a function with a `T**` parameter.
  [[nodiscard]] Address pointer_at(Address address) const;

  /// Writes a file of the guest's, in memory or under a grant, and makes the folders that lead to
  /// it. Throws `ResourceError`, naming the path and the cause.
  void write_file(std::string_view path, std::string_view contents) const;

  /// Reads a regular file of the guest's. Throws likewise.
  [[nodiscard]] std::string read_file(std::string_view path) const;

  /// Options for one `Task` that calls this library. They give it a C stack of its own, without
  /// which other calls would overwrite its locals while it is suspended.
  [[nodiscard]] TaskOptions task_options(std::uint64_t c_stack_size = default_c_stack) const;

  /// Throws `UsageError` for a library with threads or side modules.
  [[nodiscard]] LibrarySnapshot snapshot() const;

  /// For the rest of the API. These throw `UsageError` while the start function runs.
  [[nodiscard]] Store& store() const;
  [[nodiscard]] const Instance& instance() const;
  [[nodiscard]] Memory memory() const;
  [[nodiscard]] const Emscripten& host() const;
  [[nodiscard]] Func function(std::string_view name) const;
  [[nodiscard]] Func function(Address pointer) const;

  /// What `value`, which is the guest's, stands for.
  template <typename T>
  [[nodiscard]] T from_guest(const Value& value) const {
    if constexpr (std::floating_point<T>) {
      return static_cast<T>(detail::float_in(value));
    } else if constexpr (detail::Integer<T>) {
      return static_cast<T>(detail::integer_in(value, std::is_signed_v<T>));
    } else if constexpr (std::same_as<T, std::optional<std::string>>) {
      const auto address = from_guest<Address>(value);
      return address == Address::null ? std::nullopt : T{string(address)};
    } else {
      static_assert(std::same_as<T, std::string>, "guest_values.h lists the types");
      return string(from_guest<Address>(value));
    }
  }

 private:
  friend detail::LibraryState;
  explicit Library(std::shared_ptr<detail::LibraryState> state) : state_(std::move(state)) {}

  template <typename Return, typename... Arguments>
  Return call_func(const Func& callee, const Arguments&... arguments) const {
    const std::array<detail::Argument, sizeof...(Arguments)> values{arguments...};
    if constexpr (std::is_void_v<Return>) {
      call_with(callee, values, nullptr);
    } else {
      std::optional<Return> result;
      call_with(callee, values, [&](const Value& value) { result = from_guest<Return>(value); });
      return std::move(result).value();
    }
  }

  // The result is taken while the arguments are still there, since it may point into one.
  void call_with(const Func& callee, std::span<const detail::Argument> arguments,
                 const std::function<void(const Value&)>& take_result) const;
  [[nodiscard]] Address add_callback(detail::CFunction function) const;

  std::shared_ptr<detail::LibraryState> state_;
};

namespace detail {

template <typename T>
constexpr char c_letter() {
  if constexpr (std::is_void_v<T>) {
    return 'v';
  } else if constexpr (std::floating_point<T>) {
    return sizeof(T) == sizeof(float) ? 'f' : 'd';
  } else if constexpr (Integer<T> && !std::same_as<T, Address>) {
    return sizeof(T) == sizeof(std::int64_t) ? 'j' : 'i';
  } else {
    return 'p';
  }
}

/// A pointer is given as 64 bits, and narrowed later.
template <typename T>
Value to_guest(Library& library, const T& value) {
  if constexpr (std::floating_point<T>) {
    return Value{value};
  } else if constexpr (Integer<T>) {
    return Value{static_cast<std::int64_t>(value)};
  } else {
    return to_guest(library, library.copy(value).release());
  }
}

/// A `std::string_view` parameter sees a copy, since the guest may run while it is in use.
template <typename T>
using Received = std::conditional_t<std::same_as<std::remove_cvref_t<T>, std::string_view>,
                                    std::string, std::remove_cvref_t<T>>;

template <bool WantsLibrary, typename Return, typename... Params, typename Callable>
CFunction make_c_function(Callable callable) {
  auto body = [callable = std::move(callable)](Library& library,
                                               std::span<const Value> arguments) mutable {
    [[maybe_unused]] auto next = arguments.begin();
    // Braces evaluate from left to right.
    std::tuple<Received<Params>...> values{library.from_guest<Received<Params>>(*next++)...};
    const auto run = [&](Received<Params>&... each) -> Return {
      if constexpr (WantsLibrary) {
        return callable(library, std::move(each)...);
      } else {
        return callable(std::move(each)...);
      }
    };
    if constexpr (std::is_void_v<Return>) {
      std::apply(run, values);
      return Value{0};
    } else {
      return to_guest(library, std::apply(run, values));
    }
  };
  return {{c_letter<Return>(), c_letter<Received<Params>>()...}, std::move(body)};
}

template <typename Deduced>
struct CSignature;

template <typename Return, typename... Params>
struct CSignature<std::function<Return(Params...)>> {
  template <typename Callable>
  static CFunction make(Callable callable) {
    return make_c_function<false, Return, Params...>(std::move(callable));
  }
};

template <typename Return, typename First, typename... Params>
requires std::same_as<std::remove_const_t<First>, Library>
struct CSignature<std::function<Return(First&, Params...)>> {
  template <typename Callable>
  static CFunction make(Callable callable) {
    return make_c_function<true, Return, Params...>(std::move(callable));
  }
};

template <typename Callable>
CFunction to_c_function(Callable callable) {
  return CSignature<decltype(std::function{callable})>::make(std::move(callable));
}

}  // namespace detail
}  // namespace backstop
