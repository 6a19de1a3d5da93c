#include "runtime/unwind/trace.h"

#include <fmt/format.h>

#include <bit>
#include <string>

#include "runtime/module/demangle.h"
#include "runtime/module/function_decoder.h"
#include "runtime/module/printable.h"
#include "runtime/store/store.h"
#include "runtime/unwind/propagation.h"

namespace backstop::rt {
namespace {

std::string describe_value(ValueType type, const Slot* slots) {
  switch (type.representation()) {
    case Representation::i32:
      return fmt::format("i32 {}", static_cast<int32_t>(slots[0]));
    case Representation::i64:
      return fmt::format("i64 {}", static_cast<int64_t>(slots[0]));
    case Representation::f32:
      return fmt::format("f32 {}", std::bit_cast<float>(static_cast<uint32_t>(slots[0])));
    case Representation::f64:
      return fmt::format("f64 {}", std::bit_cast<double>(slots[0]));
    case Representation::v128:
      return fmt::format("v128 0x{:016x}{:016x}", slots[1], slots[0]);
    case Representation::ref:
      return Reference{slots[0]} == null_reference ? "null" : to_string(type);
  }
  return {};
}

std::string describe_payload(const Exception& exception) {
  std::vector<std::string> values;
  const Slot* slots = exception.payload();
  for (const ValueType type : exception.tag->type->params) {
    values.push_back(describe_value(type, slots));
    slots += slot_count(type.representation());
  }
  return fmt::format("({})", fmt::join(values, ", "));
}

// The arrival of the pending exception in one frame. It decodes the frame's function up to that
// instruction, which gives the live control stack, and on to each `delegate` that is passed.
class Arrival {
 public:
  Arrival(const Instance& instance, FunctionIndex function, CodeOffset offset)
      : instance_(instance),
        module_(*instance.module),
        context_(*instance.context),
        function_(function),
        offset_(offset),
        table_(module_, function),
        decoder_(module_, function) {}

  void report();

 private:
  void report_cause(const Instruction& instruction);
  void report_delegate(RegionIndex region);
  void report_control_stack(LabelDepth target, std::string_view meaning);
  void report_catch(ClauseId id);
  bool comes_from_host(const Instruction& call) const;

  std::string describe_exception() const;
  std::string describe_tag(TagIndex tag) const;
  std::string describe_clause(const Clause& clause) const;
  std::string describe_entry(const ControlEntry& entry) const;
  std::string describe_place(CodeOffset offset) const;
  std::string describe_source(CodeOffset offset) const;

  template <typename... Arguments>
  void write(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    const std::string line = fmt::format(format, std::forward<Arguments>(arguments)...);
    const Store& store = *context_.store;
    store.options().trace(store.thread() == main_thread
                              ? line + '\n'
                              : fmt::format("[thread {}] {}\n", raw(store.thread()), line));
  }

  const Instance& instance_;
  const Module& module_;
  const Context& context_;
  FunctionIndex function_;
  CodeOffset offset_;
  HandlerTable table_;
  FunctionDecoder decoder_;
};

void Arrival::report() {
  const Instruction* instruction = decoder_.skip_to(offset_);
  if (instruction == nullptr) {
    return;
  }
  report_cause(*instruction);

  const std::optional<ClauseId> handler =
      find_handler(context_, instance_, table_, instruction->region);
  const RegionIndex last = handler ? handler->region : no_region;
  for (RegionIndex region = instruction->region; region != last;
       region = table_.regions()[region].parent) {
    if (table_.regions()[region].delegate) {
      report_delegate(region);
    }
  }
  if (handler) {
    report_catch(*handler);
  } else {
    write("  leave {}", describe_place(offset_));
  }
}

void Arrival::report_cause(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::throw_:
    case Opcode::throw_ref:
      write("{} {} in {}", info(instruction.opcode).name, describe_exception(),
            describe_place(offset_));
      break;
    case Opcode::rethrow:
      write("rethrow {} of {} in {}", instruction.first_index, describe_exception(),
            describe_place(offset_));
      report_control_stack(instruction.first<LabelDepth>(), "caught this exception");
      break;
    default:
      if (comes_from_host(instruction)) {
        write("throw {} in the host", describe_exception());
      }
  }
}

// It has left no Wasm frame. Substitute bodies leave no trail, but report their own throws.
bool Arrival::comes_from_host(const Instruction& call) const {
  const bool calls_substitute =
      call.opcode == Opcode::call && module_.functions[call.first<FunctionIndex>()].is_substitute;
  return context_.pending->trail.length() == 0 && !calls_substitute &&
         !module_.functions[function_].is_substitute;
}

void Arrival::report_delegate(RegionIndex region) {
  const Instruction* instruction = decoder_.next();
  while (instruction->opcode != Opcode::delegate || instruction->clause.region != region) {
    instruction = decoder_.next();
  }
  write("  delegate {} in {}", instruction->first_index, describe_place(instruction->offset));
  const RegionIndex target = table_.regions()[region].parent;
  report_control_stack(instruction->first<LabelDepth>(),
                       target == no_region ? "the search goes on in the caller"
                                           : fmt::format("the search goes on in the try at {:#x}",
                                                         raw(table_.regions()[target].offset)));
}

// Of a deep stack, only the entries near its ends and near the target are listed.
void Arrival::report_control_stack(LabelDepth target, std::string_view meaning) {
  constexpr uint32_t nearby = 8;
  const ControlStack& control = decoder_.control();
  bool is_folding = false;
  for (uint32_t depth = 0; depth < control.size(); ++depth) {
    const bool is_listed = depth < nearby || depth + nearby >= control.size() ||
                           (depth + nearby > raw(target) && depth < raw(target) + nearby);
    if (is_listed) {
      write("    {:>3}  {}{}", depth, describe_entry(control[LabelDepth{depth}]),
            depth == raw(target) ? fmt::format("  <- {}", meaning) : "");
    } else if (!is_folding) {
      write("    ...");
    }
    is_folding = !is_listed;
  }
}

void Arrival::report_catch(ClauseId id) {
  write("  caught in {} by {} of the try at {:#x}", describe_place(offset_),
        describe_clause(table_.clause(id)), raw(table_.regions()[id.region].offset));
}

std::string Arrival::describe_exception() const {
  const Exception& exception = *context_.pending;
  std::string tag = "a foreign tag";
  for (const TagIndex index : module_.tags.indices()) {
    if (&instance_.tag(index) == exception.tag) {
      tag = describe_tag(index);
      break;
    }
  }
  return fmt::format("{} {}", tag, describe_payload(exception));
}

std::string Arrival::describe_tag(TagIndex tag) const {
  const std::string_view name = module_.tag_name(tag);
  return name.empty() ? fmt::format("tag {}", raw(tag)) : '$' + printable(name);
}

std::string Arrival::describe_clause(const Clause& clause) const {
  const std::string_view suffix = clause.gives_reference ? "_ref" : "";
  return clause.tag ? fmt::format("catch{} {}", suffix, describe_tag(*clause.tag))
                    : fmt::format("catch_all{}", suffix);
}

std::string Arrival::describe_entry(const ControlEntry& entry) const {
  // In the order of ControlKind.
  constexpr std::array<std::string_view, 9> kinds{
      "function", "block", "loop", "if", "else", "try", "catch", "catch_all", "try_table"};
  const std::string what = entry.is_catch_arm() ? describe_clause(table_.clause(entry.clause))
                                                : std::string(kinds[raw(entry.kind)]);
  return fmt::format("{} at {:#x}", what, raw(entry.offset));
}

std::string Arrival::describe_place(CodeOffset offset) const {
  const std::string_view name = module_.function_name(function_);
  const std::string function =
      name.empty() ? fmt::format("function {}", raw(function_)) : printable(demangle(name));
  if (module_.functions[function_].is_substitute) {
    return fmt::format("{} (built in)", function);
  }
  return fmt::format("{} at {:#x}{}", function, raw(offset), describe_source(offset));
}

// Such as " (check at a.c:3:5, inlined at b.c:9:1)".
std::string Arrival::describe_source(CodeOffset offset) const {
  const std::vector<SourceFrame> frames =
      module_.has_source_lines() ? module_.source->locate(offset) : std::vector<SourceFrame>{};
  if (frames.empty() || frames.front().line == 0) {
    return {};
  }
  std::string text;
  for (const SourceFrame& frame : frames) {
    const std::string place = describe_line(frame.file, frame.line, frame.column);
    const bool is_inlined = &frame != &frames.back();
    text += is_inlined
                ? fmt::format("{} at {}, inlined at ", printable(demangle(frame.function)), place)
                : place;
  }
  return " (" + text + ')';
}

}  // namespace

void trace_arrival(Instance& instance, CodeOffset offset) noexcept {
  const std::optional<FunctionIndex> function = instance.module->function_at(offset);
  if (!function || !instance.context->store->options().trace) {
    return;
  }
  try {
    Arrival{instance, *function, offset}.report();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
    // A sink that fails, or a lack of memory, loses lines but must not change the guest's run.
  }
}

}  // namespace backstop::rt
