#include "emscripten/system/call_stacks.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "emscripten/program/guest.h"
#include "emscripten/system/system.h"
#include "runtime/module/demangle.h"
#include "runtime/unwind/frame_walker.h"

namespace backstop::emscripten {
namespace {

using wasi::bind;
using wasi::Pointer;

constexpr uint32_t foreign_pc = uint32_t{1} << 31U;

// Innermost first, without the frame that is asking.
std::vector<uint32_t> pcs_of_callers(const SystemCall& call, uint64_t wanted = UINT64_MAX) {
  const rt::Instance& main = internal::runtime_of(call.main_instance());
  const rt::Backtrace stack = rt::live_backtrace(*main.context, wanted);
  const size_t count = stack.gap_length != 0 ? stack.gap_position : stack.frames.size();
  std::vector<uint32_t> pcs;
  for (size_t depth = 1; depth < count; ++depth) {
    const rt::Frame& frame = stack.frames[depth];
    pcs.push_back(rt::raw(frame.offset) | (frame.instance == &main ? 0 : foreign_pc));
  }
  return pcs;
}

Pointer return_address(SystemCall& call, uint32_t level) {
  const std::vector<uint32_t> pcs = pcs_of_callers(call, uint64_t{level} + 2);
  return Pointer{level < pcs.size() ? pcs[level] : 0};
}

Pointer take_snapshot(SystemCall& call) {
  std::vector<uint32_t>& pcs = call.thread().call_stacks.snapshot;
  pcs = pcs_of_callers(call);
  return Pointer{pcs.empty() ? 0 : pcs.front()};
}

// Writes the pcs from `first` outwards. That of a snapshot need no longer be on the stack.
uint32_t unwind_into(SystemCall& call, Pointer first, Pointer buffer, uint32_t room) {
  const std::vector<uint32_t>& snapshot = call.thread().call_stacks.snapshot;
  const bool is_snapshot = !snapshot.empty() && snapshot.front() == rt::raw(first);
  const std::vector<uint32_t> pcs = is_snapshot ? snapshot : pcs_of_callers(call);
  wasi::RecordWriter entries{call};
  uint32_t count = 0;
  for (auto pc = std::ranges::find(pcs, rt::raw(first)); pc != pcs.end() && count < room; ++pc) {
    entries.add<Pointer>(Pointer{*pc});
    ++count;
  }
  entries.write_to(buffer);
  return count;
}

// The sanitizers would report a string from their own malloc as a leak.
Pointer copy_to_heap(const SystemCall& call, std::string_view text, uint64_t& previous) {
  const Instance instance = call.main_instance();
  const GuestMemory memory = memory_of(instance);
  const auto release = find_function(instance, {"emscripten_builtin_free", "free"}, "vp");
  if (release && previous != 0) {
    release->call({memory.to_value(std::exchange(previous, 0))});
  }
  const Func allocate = required_function(instance, {"emscripten_builtin_malloc", "malloc"}, "pp");
  previous = memory.from_value(allocate.call({memory.to_value(text.size() + 1)}).front());
  if (previous != 0) {
    call.write(Pointer{previous}, std::string{text} + '\0');
  }
  return Pointer{previous};
}

// The innermost of the functions that were inlined there.
rt::SourceFrame source_at(const SystemCall& call, Pointer pc) {
  const rt::Module& module = module_of(call.main_instance());
  const rt::CodeOffset offset{static_cast<uint32_t>(rt::raw(pc))};
  const std::optional<rt::FunctionIndex> function = module.function_at(offset);
  if (!function) {
    return {};
  }
  const std::vector<rt::SourceFrame> frames =
      module.has_source_lines() ? module.source->locate(offset) : std::vector<rt::SourceFrame>{};
  rt::SourceFrame frame = frames.empty() ? rt::SourceFrame{} : frames.front();
  if (const std::string_view name = module.function_name(*function);
      frames.size() <= 1 && !name.empty()) {
    frame.function = name;
  }
  if (frame.function.empty()) {
    frame.function = fmt::format("wasm-function[{}]", rt::raw(*function));
  }
  return frame;
}

Pointer function_at(SystemCall& call, Pointer pc) {
  const std::string name = rt::demangle(source_at(call, pc).function);
  return name.empty() ? Pointer::null
                      : copy_to_heap(call, name, call.thread().call_stacks.function_name);
}

Pointer file_at(SystemCall& call, Pointer pc) {
  const rt::SourceFrame source = source_at(call, pc);
  return source.line == 0 ? Pointer::null
                          : copy_to_heap(call, source.file, call.thread().call_stacks.file_name);
}

uint32_t line_at(SystemCall& call, Pointer pc) {
  return source_at(call, pc).line;
}

uint32_t column_at(SystemCall& call, Pointer pc) {
  return source_at(call, pc).column;
}

// Returns the size that was written, or that is needed if there is no buffer.
uint32_t get_call_stack(SystemCall& call, int32_t flags, Pointer buffer, int32_t room) {
  std::string text =
      (flags & log_flag::any_stack) == 0
          ? ""
          : describe_call_stack(call.caller().backtrace(), (flags & log_flag::no_paths) == 0);
  if (buffer != Pointer::null && room > 0) {
    text.resize(std::min<size_t>(text.size(), room - 1));
    call.write(buffer, text + '\0');
  }
  return text.size() + 1;
}

// The script takes ASAN_OPTIONS and its kin from its Module object. Here they are variables.
Pointer sanitizer_option(SystemCall& call, Pointer name) {
  // The variables never change, and the guest's allocator must not run under the process's lock.
  const auto value = call.system().process->find_variable(call.c_string(name));
  uint64_t nothing_to_replace = 0;
  return copy_to_heap(call, value.value_or(""), nothing_to_replace);
}

bool sanitizer_uses_colours(SystemCall& call) {
  const posix::Descriptor* const stream = call.descriptors().find(posix::Fd::error);
  return stream != nullptr && stream->file->is_terminal() &&
         call.process().find_variable("NO_COLOR").value_or("").empty();
}

}  // namespace

std::string describe_call_stack(const Backtrace& backtrace, bool with_folders) {
  std::vector<std::string> lines;
  for (const Frame& frame : backtrace.frames) {
    std::vector<SourceLocation> locations = backtrace.source_of(frame);
    if (locations.empty()) {
      locations.push_back({frame.function_name, "", 0, 0});
    }
    const std::string index = fmt::format("wasm-function[{}]", frame.function_index);
    for (const auto& [name, path, line, column] : locations) {
      const std::string file =
          with_folders ? path : std::filesystem::path{path}.filename().string();
      lines.push_back(fmt::format("    at {} ({})", name.empty() ? index : rt::demangle(name),
                                  line == 0 ? fmt::format("{}:{:#x}", index, frame.offset)
                                            : fmt::format("{}:{}:{}", file, line, column)));
    }
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::span<const wasi::Binding> call_stack_calls() {
  static constexpr std::array calls = {
      bind<return_address>("emscripten_return_address"),
      bind<take_snapshot>("emscripten_stack_snapshot"),
      bind<unwind_into>("emscripten_stack_unwind_buffer"),
      bind<function_at>("emscripten_pc_get_function"),
      bind<file_at>("emscripten_pc_get_file"),
      bind<line_at>("emscripten_pc_get_line"),
      bind<column_at>("emscripten_pc_get_column"),
      bind<get_call_stack>("emscripten_get_callstack"),
      bind<sanitizer_option>("_emscripten_sanitizer_get_option"),
      bind<sanitizer_uses_colours>("_emscripten_sanitizer_use_colors"),
  };
  return calls;
}

}  // namespace backstop::emscripten
