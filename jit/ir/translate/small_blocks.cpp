// memory.copy and memory.fill of a small constant size, as loads and stores.
//
// All loads come first, since the two ranges may overlap. The highest store comes before the
// others, so a range that ends out of bounds traps with nothing written.

#include <algorithm>

#include "jit/ir/translate/translator.h"
#include "runtime/exec/operations.h"

namespace backstop::jit::ir {
namespace {

constexpr uint32_t chunk_size = rt::small_block::chunk;
static_assert(chunk_size == sizeof(VectorBits));

// From the top down. The highest overlaps its neighbour if the size is no multiple of a chunk.
List<Address> chunks(Value base, Value index, uint32_t size) {
  List<Address> addresses;
  for (uint32_t chunk = (size + chunk_size - 1) / chunk_size; chunk-- > 0;) {
    addresses.push_back({.base = base,
                         .displacement = std::min(chunk * chunk_size, size - chunk_size),
                         .index = index,
                         .may_fault = true});
  }
  return addresses;
}

}  // namespace

// 0 unless the count on top of the stack suits.
uint32_t Translator::small_block_size(rt::MemoryIndex memory) {
  const uint64_t size = builder_.function().constant_bits(peek(0)).value_or(0);
  const bool is_guarded = raw(memory) == 0 && has_guard(memory);
  return is_guarded && rt::small_block::fits(size) ? static_cast<uint32_t>(size) : 0;
}

bool Translator::copy_in_line(const Instruction& instruction) {
  const uint32_t size = small_block_size(instruction.first<rt::MemoryIndex>());
  if (size == 0 || instruction.second_index != instruction.first_index) {
    return false;
  }
  const Values operands = pop(3);
  List<Value> loaded;
  const List<Address> sources = chunks(builder_.memory_base(), operands[1], size);
  // From the bottom up, so that a trap names the first address that is out of bounds.
  for (auto source = sources.rbegin(); source != sources.rend(); ++source) {
    loaded.push_back(builder_.load(Type::v128, *source));
  }
  auto next = loaded.rbegin();
  for (const Address& destination : chunks(builder_.memory_base(), operands[0], size)) {
    builder_.store(destination, *next++);
  }
  return true;
}

bool Translator::fill_in_line(const Instruction& instruction) {
  const uint32_t size = small_block_size(instruction.first<rt::MemoryIndex>());
  if (size == 0) {
    return false;
  }
  const Values operands = pop(3);
  const Value bytes = builder_.function().constant_bits(operands[1]) == 0
                          ? builder_.function().zero(Type::v128)
                          : builder_.numeric(rt::Opcode::i8x16_splat, {operands[1]});
  for (const Address& destination : chunks(builder_.memory_base(), operands[0], size)) {
    builder_.store(destination, bytes);
  }
  return true;
}

}  // namespace backstop::jit::ir
