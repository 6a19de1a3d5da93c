#include "runtime/module/code_validation.h"

#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "runtime/module/binary_reader.h"
#include "runtime/module/binary_writer.h"
#include "runtime/module/function_decoder.h"
#include "runtime/module/parallel.h"

namespace backstop::rt {
namespace {

// Enough work to pay for starting a thread.
constexpr size_t batch_bytes = size_t{256} << 10;

constexpr std::array flag_findings{&Function::has_handlers, &Function::has_rethrows,
                                   &Function::has_tail_calls, &Function::calls_or_loops,
                                   &Function::may_throw};

struct Call {
  FunctionIndex caller;
  FunctionIndex callee;
};

// Consecutive functions that one thread validates.
struct Batch {
  std::span<const FunctionIndex> functions;
  std::vector<Call> calls;  // Made by functions that do not throw by themselves.
};

std::vector<Batch> split(const Module& module, std::span<const FunctionIndex> functions) {
  std::vector<Batch> batches;
  while (!functions.empty()) {
    size_t count = 0;
    for (size_t bytes = 0; count < functions.size() && bytes < batch_bytes; ++count) {
      bytes += module.functions[functions[count]].body.size();
    }
    batches.emplace_back().functions = functions.first(count);
    functions = functions.subspan(count);
  }
  return batches;
}

void validate_batch(Module& module, Batch& batch) {
  FunctionDecoder decoder{module};
  std::vector<FunctionIndex> callees;
  for (const FunctionIndex index : batch.functions) {
    callees.clear();
    const BodyFacts facts = decoder.validate(index, callees);
    Function& function = module.functions[index];
    function.local_count = facts.local_count;
    function.has_handlers = facts.has_handlers;
    function.has_rethrows = facts.has_rethrows;
    function.has_tail_calls = facts.has_tail_calls;
    function.calls_or_loops = facts.calls_or_loops;
    function.may_throw = facts.raises;
    if (!facts.raises) {
      for (const FunctionIndex callee : callees) {
        batch.calls.push_back({index, callee});
      }
    }
  }
}

// The callers of each function, in one array.
class Callers {
 public:
  Callers(uint32_t function_count, const std::vector<Batch>& batches)
      : starts_(function_count + 1) {
    for (const Batch& batch : batches) {
      for (const Call& call : batch.calls) {
        ++starts_[raw(call.callee)];
      }
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    callers_.resize(starts_.back());
    for (const Batch& batch : batches) {
      for (const Call& call : batch.calls) {
        callers_[--starts_[raw(call.callee)]] = call.caller;
      }
    }
  }

  std::span<const FunctionIndex> of(FunctionIndex callee) const {
    return {callers_.data() + starts_[raw(callee)], callers_.data() + starts_[raw(callee) + 1]};
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<FunctionIndex> callers_;
};

// A function may throw if anything that it calls may. Imports always may.
void propagate_may_throw(Module& module, const Callers& callers) {
  std::vector<FunctionIndex> worklist;
  for (const FunctionIndex function : module.functions.indices()) {
    if (module.functions[function].may_throw) {
      worklist.push_back(function);
    }
  }
  while (!worklist.empty()) {
    const FunctionIndex callee = worklist.back();
    worklist.pop_back();
    for (const FunctionIndex caller : callers.of(callee)) {
      if (!std::exchange(module.functions[caller].may_throw, true)) {
        worklist.push_back(caller);
      }
    }
  }
}

}  // namespace

void validate_code(Module& module, std::span<const FunctionIndex> functions) {
  std::vector<Batch> batches = split(module, functions);
  on_all_cores(batches.size(), [&](size_t batch) { validate_batch(module, batches[batch]); });
  propagate_may_throw(module, Callers{module.functions.size(), batches});
}

std::vector<uint8_t> encode_findings(const Module& module) {
  std::vector<uint8_t> bytes;
  for (const Function& function : module.functions) {
    write_unsigned(bytes, function.local_count);
    uint8_t& flags = bytes.emplace_back();
    for (size_t bit = 0; bit < flag_findings.size(); ++bit) {
      flags |= (function.*flag_findings[bit] ? 1U : 0U) << bit;
    }
  }
  return bytes;
}

void restore_findings(Module& module, Bytes findings) {
  BinaryReader reader{findings, {}};
  for (Function& function : module.functions) {
    function.local_count = reader.read_u32();
    const unsigned flags = reader.read_byte();
    for (size_t bit = 0; bit < flag_findings.size(); ++bit) {
      function.*flag_findings[bit] = (flags >> bit & 1U) != 0;
    }
  }
}

}  // namespace backstop::rt
