// Where guest code was when it trapped or threw. A backtrace is plain data: it outlives its store
// and may move between threads.
#pragma once

#include <backstop/detail/language.h>

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace backstop {

namespace detail {
struct FrameSources;
}

/// A place in a guest's source. The texts are the module's own, and so untrusted. Whatever is not
/// known is empty or 0.
struct SourceLocation {
  /// Not demangled.
  std::string function_name;
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  bool operator==(const SourceLocation&) const = default;
};

/// One activation of a WebAssembly function.
struct Frame {
  /// As the module spells it: not demangled, and untrusted. Empty if the function has no name.
  std::string function_name;
  /// In its module's index space, where imports come first.
  std::uint32_t function_index = 0;
  /// The offset in the module's binary of the instruction that was running.
  std::uint64_t offset = 0;

  bool operator==(const Frame&) const = default;
};

/// Guest frames, innermost first.
struct Backtrace {
  /// Inlined calls have frames too.
  std::vector<Frame> frames;
  /// How many frames of a very deep stack were not recorded.
  std::uint64_t omitted = 0;
  /// The index in `frames` before which those belong.
  std::size_t omitted_before = 0;
  /// Whose frames they are. The threads that a guest starts count from 1.
  std::uint32_t thread = 0;
  /// The debug information of the frames' modules, for `source_of`.
  std::shared_ptr<const detail::FrameSources> sources = nullptr;

  /// Where one of `frames` is in the source, by its module's DWARF or source map, which this reads
  /// when it is first needed. First come the functions that the toolchain inlined there, innermost
  /// first, and last the frame's own. Empty if that is not known.
  [[nodiscard]] std::vector<SourceLocation> source_of(const Frame& frame) const;
};

/// The frame's function for people to read: demangled and printable, or such as "function 12".
std::string function_name_of(const Frame& frame);

/// One line for each frame and each function inlined in it, with names demangled and made
/// printable, and repetitions folded.
std::string to_string(const Backtrace& backtrace);

/// Writes `to_string(backtrace)`.
std::ostream& operator<<(std::ostream& out, const Backtrace& backtrace);

/// Escapes control characters and invalid UTF-8, so that a guest's text is safe on a terminal.
std::string printable(std::string_view text);

}  // namespace backstop
