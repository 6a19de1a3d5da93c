#include "runtime/exec/profile.h"

#include <algorithm>

namespace backstop::rt {
namespace {

template <typename Entry, typename Key>
const Entry* find_entry(const std::vector<Entry>& entries, Key Entry::*member, Key key) {
  const auto found = std::ranges::lower_bound(entries, key, {}, member);
  return found != entries.end() && (*found).*member == key ? &*found : nullptr;
}

}  // namespace

uint32_t Profile::count_at(CodeOffset offset) const {
  const Count* count = find_entry(counts, &Count::offset, offset);
  return count != nullptr ? count->runs : 0;
}

const Profile::Callee* Profile::callee_at(CodeOffset offset) const {
  return find_entry(callees, &Callee::offset, offset);
}

uint32_t Profile::runs_of(ClauseId clause) const {
  const Catch* found = find_entry(catches, &Catch::clause, clause);
  return found != nullptr ? found->runs : 0;
}

}  // namespace backstop::rt
