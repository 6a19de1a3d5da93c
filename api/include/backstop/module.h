// A validated module, ready to be instantiated any number of times.
#pragma once

#include <backstop/engine.h>
#include <backstop/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace backstop {

namespace detail {
class ModuleState;
}

/// Something that a module needs.
struct Import {
  /// The first of its two names, such as `env`. Both are untrusted.
  std::string module;
  /// The second.
  std::string name;
  /// What a definition must match.
  ExternType type;
};

/// Something that a module offers.
struct Export {
  /// Unique in its module, and untrusted.
  std::string name;
  /// As the module declares it.
  ExternType type;
};

/// Immutable code. Copies name the same module, which threads and stores may share along with its
/// compiled code. The functions that make one throw `InvalidModule`.
class Module {
 public:
  /// Reads a file in the binary or the text format, whichever it holds.
  static Module load(const Engine& engine, const std::string& path);

  /// Decodes a copy of `bytes`, which are in the binary format.
  static Module from_bytes(const Engine& engine, std::span<const std::uint8_t> bytes);

  /// Decodes `bytes` without copying them.
  static Module from_bytes(const Engine& engine, std::vector<std::uint8_t>&& bytes);

  /// Parses the text format.
  static Module from_text(const Engine& engine, std::string_view text);

  // Moving copies, so that no module is ever empty.
  Module(const Module&) = default;
  Module& operator=(const Module&) = default;
  ~Module() = default;

  /// The file that it was loaded from, or an empty string.
  [[nodiscard]] const std::string& path() const noexcept;

  /// Its imports, in order.
  [[nodiscard]] const std::vector<Import>& imports() const noexcept;

  /// Its exports, in order.
  [[nodiscard]] const std::vector<Export>& exports() const noexcept;

  /// The contents of the first custom section called `name`, valid as long as the module.
  [[nodiscard]] std::optional<std::span<const std::uint8_t>> custom_section(
      std::string_view name) const;

 private:
  friend detail::Access;
  explicit Module(std::shared_ptr<detail::ModuleState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::ModuleState> state_;
};

}  // namespace backstop
