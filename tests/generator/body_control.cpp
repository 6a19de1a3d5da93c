// Blocks, loops, branches and calls.
#include "runtime/module/type_codes.h"
#include "tests/generator/body.h"

namespace backstop::generator {

using enum rt::Opcode;

void Body::open(Opcode opcode, const Signature& type, bool is_target) {
  out_.op(opcode);
  if (!type.params.empty() || type.results.size() > 1) {
    out_.signed_number(plan_.type_index(type));
  } else if (type.results.empty()) {
    out_.byte(rt::type_code::empty_block);
  } else {
    write_type(out_, type.results.front());
  }
  labels_.push_back({opcode == loop ? type.params : type.results, is_target});
}

void Body::close() {
  out_.op(end);
  labels_.pop_back();
}

// Nearer labels are likelier, so that most of a function runs.
size_t Body::random_target() {
  size_t label = labels_.size() - 1;
  while (label > 0 && (!labels_[label].is_target || random_.percent(45))) {
    --label;
  }
  return label;
}

// Pushes the parameters of a block.
Types Body::random_params(Size size) {
  Types params = random_.percent(25) ? plan_.random_types(random_, 4) : Types{};
  values(params, std::min<Size>(size / 4, 4));
  return params;
}

void Body::arm(const Types& operands, const Types& results, Size size) {
  if (operands == results && random_.percent(50)) {
    return statements(size);
  }
  // Sometimes the operands wait on the stack while other code runs.
  if (!operands.empty() && random_.percent(30)) {
    statements(take_share(size));
  }
  consume(operands);
  const Size result_size = results.empty() ? 0 : size / 4;
  statements(size - result_size);
  if (const Part part{*this};
      part.is_kept() && random_.percent(labels_.back().is_catch_arm ? 20 : 4)) {
    exit(2);
  }
  values(results, result_size);
}

void Body::construct(const Types& results, Size size) {
  choose<const Types&, Size>(
      {{6, &Body::block},
       {14, &Body::if_else},
       {4, &Body::switch_cases},
       {when(open_counted_loops_ < counters_.size(), 8), &Body::counted_loop},
       {5, &Body::free_loop},
       {when(features_.legacy_exceptions, 20), &Body::legacy_try},
       {when(features_.exnref, 16), &Body::try_table}},
      results, size);
}

void Body::construct_statement(Size size) {
  const Types results = random_.percent(30) ? plan_.random_types(random_, 4) : Types{};
  construct(results, size);
  consume(results);
}

void Body::block(const Types& results, Size size) {
  const Types params = random_params(size);
  open(Opcode::block, {params, results});
  arm(params, results, size);
  close();
}

void Body::if_else(const Types& results, Size size) {
  const Types params = random_params(size);
  condition(std::min<Size>(size / 4, 6));
  open(if_, {params, results});
  if (params == results && random_.percent(50)) {
    arm(params, results, size);
  } else {
    arm(params, results, take_share(size));
    out_.op(else_);
    arm(params, results, size);
  }
  close();
}

// The shape that compilers emit: one branch back, at the bottom.
void Body::counted_loop(const Types& results, Size size) {
  const uint32_t counter = counters_[open_counted_loops_];
  const Types params = random_params(size);
  out_.i32(random_.between(1, 5)).op(local_set, {counter});
  open(loop, {params, results}, false);
  ++open_counted_loops_;
  arm(params, params, size);
  --open_counted_loops_;
  out_.op(local_get, {counter}).i32(-1).op(i32_add).op(local_tee, {counter}).op(br_if, {0});
  arm(params, results, 0);
  close();
}

// Anything may branch to its header, which is therefore where the iterations are counted.
void Body::free_loop(const Types& results, Size size) {
  constexpr int32_t most_iterations = 12;
  open(Opcode::block, {{}, results});
  const Types params = random_params(size);
  open(loop, {params, results});
  constants(results);
  out_.op(local_get, {iterations_}).i32(1).op(i32_add).op(local_tee, {iterations_});
  out_.i32(most_iterations).op(i32_gt_u).op(br_if, {1});
  for (size_t left = results.size(); left > 0; --left) {
    out_.op(drop);
  }
  arm(params, params, size);
  condition(2);
  out_.op(br_if, {0});
  arm(params, results, 0);
  close();
  close();
}

void Body::switch_cases(const Types& results, Size size) {
  const uint32_t case_count = random_.between(1, 5);
  const Types carried = plan_.random_types(random_, random_.pick({0, 2}));
  open(Opcode::block, {{}, results});
  for (uint32_t opened = 0; opened < case_count; ++opened) {
    open(Opcode::block, {{}, carried});
  }
  values(carried, 2);
  const uint32_t entry_count = random_.below(10);
  masked(Type::i32, random_.pick({3, 7, 15, UINT32_MAX}), 3);
  out_.op(br_table, {entry_count});
  for (uint32_t entry = 0; entry <= entry_count; ++entry) {
    out_.number(random_.below(case_count));
  }

  for (uint32_t left = case_count; left > 0; --left) {
    close();
    const bool falls_through = left > 1 && random_.percent(40);
    arm(carried, falls_through ? carried : results, size / (case_count + 1));
    if (!falls_through) {
      out_.op(br, {left - 1});
    }
  }
  close();
}

void Body::conditional_branch(Size size) {
  const size_t label = random_target();
  const Types types = labels_[label].types;
  values(types, take_share(size));
  condition(size);
  out_.op(br_if, {depth_of(label)});
  consume(types);
}

void Body::conditional_exit(Size size) {
  condition(take_share(size));
  open(if_, {});
  exit(size);
  close();
}

// Code after which nothing runs.
void Body::exit(Size size) {
  choose<Size>({{10, &Body::branch},
                {4, &Body::table_branch},
                {2, &Body::early_return},
                {when(features_.risk_per_mille > 0, 1), &Body::trap},
                {when(features_.tail_calls && function_.role != Role::leaf, 10), &Body::tail_call},
                {when(features_.has_exceptions(), open_tries_ > 0 ? 10 : 3), &Body::throw_new},
                {when(is_in_catch_arm(), 25), &Body::rethrow},
                {when(features_.exnref, 5), &Body::throw_ref}},
               size);
}

void Body::branch(Size size) {
  const size_t label = random_target();
  values(Types{labels_[label].types}, size);
  out_.op(br, {depth_of(label)});
}

void Body::table_branch(Size size) {
  const size_t fallback = random_target();
  const Types types = labels_[fallback].types;
  values(types, take_share(size));
  masked(Type::i32, 7, size);
  const uint32_t entry_count = random_.below(8);
  out_.op(br_table, {entry_count});
  for (uint32_t entry = 0; entry < entry_count; ++entry) {
    const size_t label = random_target();
    out_.number(depth_of(labels_[label].types == types ? label : fallback));
  }
  out_.number(depth_of(fallback));
}

void Body::early_return(Size size) {
  values(function_.signature.results, size);
  out_.op(Opcode::return_);
}

void Body::trap(Size /*size*/) {
  out_.op(unreachable);
}

template <typename Predicate>
std::optional<uint32_t> Body::find_callee(Predicate fits) {
  const uint32_t first = random_.below(plan_.callable_count);
  for (uint32_t step = 0; step < plan_.callable_count; ++step) {
    const uint32_t callee = (first + step) % plan_.callable_count;
    if (fits(plan_.functions[callee].signature)) {
      return callee;
    }
  }
  return std::nullopt;
}

void Body::call_statement(Size size) {
  const uint32_t callee = random_.below(plan_.callable_count);
  call(callee, false, size);
  consume(plan_.functions[callee].signature.results);
}

void Body::call_value(Type type, Size size) {
  const std::optional<uint32_t> callee = find_callee([&](const Signature& signature) {
    return !signature.results.empty() && signature.results.front() == type;
  });
  if (!callee) {
    return tee(type, size);
  }
  call(*callee, false, size);
  const Types& results = plan_.functions[*callee].signature.results;
  consume(Types{results.begin() + 1, results.end()});
}

void Body::tail_call(Size size) {
  const std::optional<uint32_t> callee = find_callee(
      [&](const Signature& signature) { return signature.results == function_.signature.results; });
  if (!callee) {
    return branch(size);
  }
  call(*callee, true, size);
}

void Body::call(uint32_t callee, bool is_tail, Size size) {
  const Signature& signature = plan_.functions[callee].signature;
  values(signature.params, size);
  if (random_.percent(25)) {
    table_index(callee, std::min<Size>(size, 2));
    out_.op(is_tail ? return_call_indirect : call_indirect,
            {plan_.type_index(signature), function_table});
  } else if (features_.gc && random_.percent(25)) {
    out_.op(ref_func, {callee});
    out_.op(is_tail ? return_call_ref : call_ref, {plan_.type_index(signature)});
  } else {
    out_.op(is_tail ? return_call : Opcode::call, {callee});
  }
}

void Body::table_index(uint32_t callee, Size size) {
  const Type address = plan_.tables[function_table];
  if (takes_risk()) {
    return masked(address, random_.pick({15, UINT32_MAX}), size);
  }
  write_integer(out_, address, callee);
  if (random_.percent(70)) {
    const Signature& wanted = plan_.functions[callee].signature;
    const auto is_alike = [&](const Signature& signature) { return signature == wanted; };
    write_integer(out_, address, find_callee(is_alike).value());
    condition(size);
    out_.op(select);
  }
}

}  // namespace backstop::generator
