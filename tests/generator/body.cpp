// A function's frame, its statements, and what makes their values visible.
#include "tests/generator/body.h"

#include <algorithm>
#include <utility>

namespace backstop::generator {

using enum rt::Opcode;

Body::Part::Part(Body& body, uint64_t seed)
    : body_(body),
      outer_(std::exchange(body.random_, Random{seed})),
      is_kept_(!body.recipe_.omitted.contains(PartId{seed})) {
  if (is_kept_) {
    body.parts_.push_back(PartId{seed});
  }
}

Body::Body(Plan& plan, const FunctionPlan& function, const Recipe& recipe,
           std::vector<PartId>& parts)
    : plan_(plan),
      features_(plan.features),
      function_(function),
      recipe_(recipe),
      parts_(parts),
      random_(function.seed),
      variables_(function.signature.params) {
  const Types declared =
      plan.random_types(random_, std::min(function.size / 2, random_.pick({4, 12, 40})));
  variables_.insert(variables_.end(), declared.begin(), declared.end());
  variables_.push_back(Type::i32);
  locals_ = variables_;
  counters_ = {add_local(Type::i32), add_local(Type::i32)};
  neighbours_base_ = add_local(Type::i32);
  iterations_ = add_local(Type::i32);
}

Encoder Body::generate() {
  const Types& results = function_.signature.results;
  labels_.push_back({results});
  if (const Part whole{*this}; !whole.is_kept()) {
    constants(results);
    locals_.resize(function_.signature.params.size());
  } else if (function_.role == Role::digest) {
    for (uint32_t global = first_free_global; global < plan_.globals.size(); ++global) {
      out_.op(global_get, {global});
      observe(plan_.globals[global]);
    }
    out_.op(global_get, {hash_global});
  } else {
    write_prologue();
    if (function_.role == Role::entry) {
      call_each_function();
    }
    // Inside the block, a branch to the end still has the variables observed.
    open(Opcode::block, {});
    const bool is_shielded = random_.percent(40);
    if (is_shielded) {
      open_shield();
    }
    statements(function_.size);
    if (is_shielded) {
      close_shield();
    }
    close();
    observe_variables();
    values(results, function_.size / 8);
  }
  out_.op(end);

  Encoder body;
  const std::span declared = std::span{locals_}.subspan(function_.signature.params.size());
  body.number(declared.size());
  for (const Type type : declared) {
    write_type(body.number(1), type);
  }
  return body.append(out_.bytes());
}

void Body::write_prologue() {
  if (function_.role == Role::entry) {
    out_.i32(full_fuel).op(global_set, {fuel_global});
  } else if (function_.role == Role::inner) {
    out_.op(global_get, {fuel_global}).op(i32_eqz);
    open(if_, {});
    constants(function_.signature.results);
    out_.op(Opcode::return_);
    close();
    out_.op(global_get, {fuel_global}).i32(1).op(i32_sub).op(global_set, {fuel_global});
  }
  // Most variables start as something that a compiler cannot fold.
  for (uint32_t local = function_.signature.params.size(); local < variables_.size(); ++local) {
    if (const Part part{*this}; part.is_kept() && random_.percent(80)) {
      const Type type = variables_[local];
      if (is_reference(type)) {
        reference(type, 2);
      } else {
        load(type, 1);
      }
      out_.op(local_set, {local});
    }
  }
}

// So that every function runs, whatever the others throw or spend.
void Body::call_each_function() {
  for (uint32_t callee = plan_.callback; callee < plan_.callable_count; ++callee) {
    if (const Part part{*this}; part.is_kept()) {
      open_shield();
      call(callee, false, 0);
      consume(plan_.functions[callee].signature.results);
      close_shield();
      out_.i32(full_fuel).op(global_set, {fuel_global});
    }
  }
}

void Body::observe_variables() {
  const uint32_t share = random_.pick({20, 70, 100});
  for (uint32_t local = 0; local < variables_.size(); ++local) {
    if (const Part part{*this}; part.is_kept() && random_.percent(share)) {
      out_.op(local_get, {local});
      observe(variables_[local]);
    }
  }
}

uint32_t Body::add_local(Type type) {
  locals_.push_back(type);
  return locals_.size() - 1;
}

// A local for a few instructions, with no part between them.
uint32_t Body::scratch(Type type) {
  const auto found = std::find(locals_.begin() + iterations_ + 1, locals_.end(), type);
  return found == locals_.end() ? add_local(type) : found - locals_.begin();
}

std::optional<uint32_t> Body::find(const Types& types, Type wanted, uint32_t first) {
  std::optional<uint32_t> chosen;
  uint32_t seen = 0;
  for (uint32_t index = first; index < types.size(); ++index) {
    if (types[index] == wanted && random_.below(++seen) == 0) {
      chosen = index;
    }
  }
  return chosen;
}

Size Body::take_share(Size& size) {
  const Size share = random_.between(size / 4, size * 3 / 4);
  size -= share;
  return share;
}

void Body::statements(Size size) {
  while (size > 1) {
    const Size share = random_.between(2, random_.percent(35) ? size : std::min<Size>(size, 8));
    statement(share - 1);
    size -= share;
  }
}

void Body::statement(Size size) {
  const Part part{*this};
  if (!part.is_kept()) {
    return;
  }
  choose<Size>(
      {{30, &Body::assignment},
       {3, &Body::shuffle_locals},
       {10, &Body::store},
       {when(plan_.memories.front() == Type::i32, 4), &Body::neighbours},
       {2, &Body::bulk_memory},
       {when(size > 3, 10 + size * 4), &Body::construct_statement},
       {when(function_.role != Role::leaf, open_tries_ > 0 ? 30 : 15), &Body::call_statement},
       {4, &Body::conditional_branch},
       {4, &Body::conditional_exit},
       {when(features_.has_exceptions(), open_tries_ > 0 ? 10 : 1), &Body::conditional_throw},
       {when(features_.legacy_exceptions && size > 5, 12), &Body::nested_catches},
       {when(features_.tables, 4), &Body::table_statement},
       {when(features_.gc, 8), &Body::heap_write},
       {when(features_.gc, 3), &Body::bulk_array},
       {when(features_.gc, 3), &Body::cast_branch}},
      size);
}

void Body::assignment(Size size) {
  const Type type = plan_.random_type(random_);
  value(type, size);
  consume(type);
}

// Rotates the values of some variables, which takes a cycle of moves at the next merge.
void Body::shuffle_locals(Size /*size*/) {
  const Type type = random_.pick(variables_);
  std::vector<uint32_t> chosen(random_.between(2, 4));
  for (uint32_t& local : chosen) {
    local = find(variables_, type).value();
    out_.op(local_get, {local});
  }
  for (const uint32_t local : chosen) {
    out_.op(local_set, {local});
  }
}

void Body::consume(const Types& types) {
  std::for_each(types.rbegin(), types.rend(), [this](Type type) { consume(type); });
}

void Body::consume(Type type) {
  const Part part{*this};
  const std::optional<uint32_t> local = find(variables_, type);
  const std::optional<uint32_t> global = find(plan_.globals, type, first_free_global);
  if (!part.is_kept() || random_.percent(3)) {
    out_.op(drop);
  } else if (local && random_.percent(70)) {
    out_.op(local_set, {*local});
  } else if (global && random_.percent(30)) {
    out_.op(global_set, {*global});
  } else {
    observe(type);
  }
}

// Mixes the top of the stack into the hash.
void Body::observe(Type type) {
  replace_nan(type);
  switch (type) {
    case Type::i32:
      out_.op(i64_extend_i32_u);
      break;
    case Type::i64:
      break;
    case Type::f32:
      out_.op(i32_reinterpret_f32).op(i64_extend_i32_s);
      break;
    case Type::f64:
      out_.op(i64_reinterpret_f64);
      break;
    case Type::v128:
      out_.op(local_tee, {scratch(type)}).op(i64x2_extract_lane, {0});
      hash_i64();
      out_.op(local_get, {scratch(type)}).op(i64x2_extract_lane, {1});
      break;
    default:
      observe_reference(type);
      out_.op(i64_extend_i32_u);
  }
  hash_i64();
}

void Body::hash_i64() {
  constexpr int64_t odd_multiplier = 1'000'003;
  out_.op(global_get, {hash_global}).i64(odd_multiplier).op(i64_mul).op(i64_add);
  out_.op(global_set, {hash_global});
}

}  // namespace backstop::generator
