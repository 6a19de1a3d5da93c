// Throws and handlers, in both encodings.
#include <algorithm>

#include "tests/generator/body.h"

namespace backstop::generator {

using enum rt::Opcode;

namespace {

enum class CatchKind : uint8_t { tag, tag_ref, all, all_ref };

struct Catch {
  CatchKind kind;
  uint32_t tag;
  Types gives;
  size_t label = 0;
  bool has_own_block = false;

  bool has_tag() const { return kind == CatchKind::tag || kind == CatchKind::tag_ref; }
};

Catch random_catch(const Plan& plan, Random& random) {
  Catch clause{static_cast<CatchKind>(random.below(4)), random.below(plan.tags.size()), {}};
  if (clause.has_tag()) {
    clause.gives = plan.tags[clause.tag];
  }
  if (clause.kind == CatchKind::tag_ref || clause.kind == CatchKind::all_ref) {
    clause.gives.push_back(Type::exn);
  }
  return clause;
}

}  // namespace

// Stops every exception of the statements up to close_shield.
void Body::open_shield() {
  if (features_.legacy_exceptions) {
    open(try_, {});
  } else if (features_.exnref) {
    open(Opcode::block, {});
    open(Opcode::try_table, {});
    out_.append({1, static_cast<uint8_t>(CatchKind::all), 0});
  }
}

void Body::close_shield() {
  if (features_.legacy_exceptions) {
    out_.op(catch_all).i64(1);
    hash_i64();
    close();
  } else if (features_.exnref) {
    close();
    close();
  }
}

void Body::protected_arm(const Signature& type, Size size) {
  ++open_tries_;
  arm(type.params, type.results, size);
  if (const Part part{*this}; part.is_kept() && random_.percent(35)) {
    conditional_throw(3);
  }
  --open_tries_;
}

void Body::legacy_try(const Types& results, Size size) {
  const Signature type{random_params(size), results};
  open(try_, type);
  if (random_.percent(20) && features_.delegate) {
    protected_arm(type, size);
    labels_.pop_back();
    out_.op(delegate, {random_.below(std::min<size_t>(labels_.size(), random_.pick({2, 100})))});
    return;
  }

  protected_arm(type, take_share(size));
  labels_.back().is_catch_arm = true;
  for (uint32_t left = random_.pick({0, 1, 1, 2, 3}); left > 0; --left) {
    const uint32_t tag = random_.below(plan_.tags.size());
    out_.op(catch_, {tag});
    arm(plan_.tags[tag], results, take_share(size));
  }
  if (random_.percent(65)) {
    out_.op(catch_all);
    arm({}, results, size);
  }
  close();
}

// Chance alone seldom has several arms hold an exception at once, and shows which is rethrown.
void Body::nested_catches(Size size) {
  open(try_, {});
  ++open_tries_;
  catch_within_catch(random_.between(2, 4), size);
  --open_tries_;
  for (uint32_t tag = 0; tag < plan_.tags.size(); ++tag) {
    out_.op(catch_, {tag}).i64(tag);
    hash_i64();
    consume(plan_.tags[tag]);
  }
  close();
}

void Body::catch_within_catch(uint32_t depth, Size size) {
  const Part part{*this};
  if (depth == 0 || !part.is_kept()) {
    return;
  }
  open(try_, {});
  throw_new(0);
  out_.op(catch_all);
  labels_.back().is_catch_arm = true;
  statements(take_share(size));
  catch_within_catch(depth - 1, size);
  for (uint32_t left = random_.between(1, 2); left > 0; --left) {
    condition(1);
    open(if_, {});
    rethrow(0);
    close();
  }
  close();
}

// A clause goes to a label that is already open if one fits, or else to a handler of its own.
void Body::try_table(const Types& results, Size size) {
  open(Opcode::block, {{}, results});
  const size_t done = labels_.size() - 1;
  std::vector<Catch> clauses(random_.pick({0, 1, 1, 2, 2, 3}));
  for (Catch& clause : clauses) {
    clause = random_catch(plan_, random_);
    clause.label = random_target();
    clause.has_own_block = labels_[clause.label].types != clause.gives;
    if (clause.has_own_block) {
      open(Opcode::block, {{}, clause.gives});
      clause.label = labels_.size() - 1;
    }
  }

  const Signature type{random_params(size), results};
  open(Opcode::try_table, type);
  out_.number(clauses.size());
  for (const Catch& clause : clauses) {
    out_.byte(static_cast<uint8_t>(clause.kind));
    if (clause.has_tag()) {
      out_.number(clause.tag);
    }
    out_.number(depth_of(clause.label) - 1);
  }
  protected_arm(type, take_share(size));
  close();

  for (auto clause = clauses.rbegin(); clause != clauses.rend(); ++clause) {
    if (!clause->has_own_block) {
      continue;
    }
    out_.op(br, {depth_of(done)});
    close();
    // A cleanup, as C++ has them: the exception waits on the stack and is thrown again.
    if (!clause->gives.empty() && clause->gives.back() == Type::exn &&
        clause->kind != CatchKind::tag && random_.percent(30)) {
      statements(take_share(size));
      out_.op(Opcode::throw_ref);
    } else {
      arm(clause->gives, results, take_share(size));
    }
  }
  close();
}

void Body::throw_new(Size size) {
  const uint32_t tag = random_.below(plan_.tags.size());
  values(plan_.tags[tag], size);
  out_.op(Opcode::throw_, {tag});
}

bool Body::is_in_catch_arm() const {
  return std::ranges::any_of(labels_, &Label::is_catch_arm);
}

void Body::rethrow(Size /*size*/) {
  size_t label = random_.below(labels_.size());
  while (!labels_[label].is_catch_arm) {
    label = random_.below(labels_.size());
  }
  out_.op(Opcode::rethrow, {depth_of(label)});
}

void Body::throw_ref(Size size) {
  if (takes_risk()) {
    value(Type::exn, size);
    out_.op(Opcode::throw_ref);
    return;
  }
  value(Type::exn, take_share(size));
  const uint32_t local = scratch(Type::exn);
  out_.op(local_tee, {local}).op(ref_is_null).op(i32_eqz);
  open(if_, {});
  out_.op(local_get, {local}).op(Opcode::throw_ref);
  close();
  throw_new(size);
}

void Body::conditional_throw(Size size) {
  condition(take_share(size));
  open(if_, {});
  choose<Size>({{10, &Body::throw_new},
                {when(is_in_catch_arm(), 15), &Body::rethrow},
                {when(features_.exnref, 5), &Body::throw_ref}},
               size);
  close();
}

// A new exnref.
void Body::caught_exception(Size size) {
  open(Opcode::block, {{}, {Type::exn}});
  open(Opcode::try_table, {});
  out_.append({1, static_cast<uint8_t>(CatchKind::all_ref), 0});
  throw_new(size);
  close();
  constants({Type::exn});
  close();
}

}  // namespace backstop::generator
