#include "runtime/module/locals.h"

#include <algorithm>

#include "runtime/module/limits.h"
#include "runtime/module/rejection.h"
#include "runtime/module/type_reader.h"

namespace backstop::rt {

void Locals::reset(std::span<const ValueType> params) {
  params_ = params;
  count_ = static_cast<uint32_t>(params.size());
  declarations_.clear();
  listed_.clear();
  forget_sets_after(0);
}

void Locals::read_declarations(BinaryReader& reader, const Module& module) {
  for (uint32_t left = reader.read_count(); left > 0; --left) {
    const uint32_t count = reader.read_u32();
    const ValueType type = read_value_type(reader, module);
    check_limit(uint64_t{count_} + count, limits::locals, "locals in a function");
    if (count > 0) {
      count_ += count;
      declarations_.push_back({count_, type});
    }
  }
  list_first(std::min(count_, reader.remaining()));
}

void Locals::list_first(uint32_t count) {
  const auto params = params_.first(std::min<size_t>(count, params_.size()));
  listed_.reserve(count);
  listed_.assign(params.begin(), params.end());
  for (const Declaration& declaration : declarations_) {
    listed_.resize(std::min(count, declaration.end), declaration.type);
  }
}

ValueType Locals::find_unlisted(uint32_t index) const {
  if (index >= count_) {
    reject_invalid("unknown local {}", index);
  }
  if (index < params_.size()) {
    return params_[index];
  }
  return std::ranges::upper_bound(declarations_, index, {}, &Declaration::end)->type;
}

bool Locals::is_set(uint32_t index) const {
  return index < params_.size() || (index < is_set_.size() && is_set_[index]);
}

void Locals::check_is_set(uint32_t index) const {
  if (!is_set(index)) {
    reject_invalid("uninitialized local {}", index);
  }
}

void Locals::record_set(uint32_t index) {
  if (is_set(index)) {
    return;
  }
  if (index >= is_set_.size()) {
    is_set_.resize(index + 1);
  }
  is_set_[index] = true;
  set_order_.push_back(index);
}

}  // namespace backstop::rt
