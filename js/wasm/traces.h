// Puts the frames of Wasm among those of JavaScript.
//
// QuickJS lists only its own frames. So every import runs beneath one more of those, the *marker*,
// which stands for the *run* of Wasm frames that called it:
//
//   at write (tool.js:40:9)
//   at <wasm> (native)             printf, main
//   at callMain (tool.js:919:28)
//
// An error keeps that list and the runs. They are joined only if its `stack` is read, or it is
// reported. js/lib/core/traces.js is the other half of this.
#pragma once

#include <backstop/binding.h>

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "js/engine/realm.h"

namespace backstop::js {

/// An import that has not returned yet.
struct RunningImport {
  StackMark mark;
  /// The next one further out, if any. It may be on the stack that has entered this one's task,
  /// and still outlasts this one, since a task is never suspended beneath a running import.
  const RunningImport* outer;
};

enum class FrameForm : bool {
  /// With source lines and demangled names, and with repetitions folded.
  report,
  /// As in the `stack` of V8's errors.
  v8,
};

/// Where a call into Wasm ran. A trap has the frames of that stack alone.
enum class FailedOn : bool { this_stack, task_stack };

/// The frames of a trap that lie inside `enclosing`, which may be null.
Backtrace innermost_run(const Trap& trap, const RunningImport* enclosing, FailedOn stack);

class Traces {
 public:
  explicit Traces(Realm& realm) : realm_(realm) {}

  /// Replaces the markers in QuickJS's list with `runs`, innermost first, as far as those go, and
  /// corrects its columns.
  [[nodiscard]] std::string join(std::string_view script_frames, std::span<const Backtrace> runs,
                                 FrameForm form) const;

  /// The frames that are running, after a marker for a run that has just ended.
  [[nodiscard]] std::string frames_around_run() const;

  /// Gives `error` the frames of `run`, which a trap has ended, and of `enclosing`.
  void trace(const JsValue& error, Backtrace run, const RunningImport* enclosing);
  /// Gives its Wasm frames to an error that QuickJS itself has made inside `import`, and that is
  /// now leaving that. Any other value stays as it is.
  void adopt(const JsValue& thrown, const RunningImport& import);

  /// The runs that led to `innermost`, for an error whose `stack` may have `limit` frames.
  /// Undefined if there are none, or if there is no memory for them.
  [[nodiscard]] JsValue live_runs(const RunningImport* innermost, double limit) const;

  /// Keeps the runs that are live at the moment when the realm is interrupted.
  void note_interruption(const RunningImport* innermost);
  /// The frames of both languages at that moment, for a report.
  [[nodiscard]] std::string frames_of_interruption() const;

  /// Defines the methods of js/lib/native.d.ts that need no running import.
  void define_methods_in(const JsValue& target);

 private:
  [[nodiscard]] JsValue keep(std::vector<Backtrace> runs) const;
  [[nodiscard]] std::string with_true_column(std::string_view line) const;

  Realm& realm_;
  /// The library's function that gives an error its frames.
  JsValue set_frames_;
  /// For each CommonJS file, the length of what has been put before its first line.
  std::map<std::string, uint32_t, std::less<>> wrapper_lengths_;
  std::vector<Backtrace> interrupted_runs_;
};

}  // namespace backstop::js
