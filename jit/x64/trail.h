// The steps of rt::Trail::append, which functions and stubs share. While a throw returns from frame
// to frame, the trail stays in the registers that registers.h names.
#pragma once

#include <bit>
#include <cstddef>

#include "jit/x64/assembler.h"
#include "runtime/store/instance.h"

namespace backstop::jit::x64::trail {

inline constexpr x86::Gp thrown = gp(reg::thrown);
inline constexpr x86::Gp room = gp(reg::trail_room);

inline x86::Mem stored_room() {
  return word_at(thrown, offsetof(rt::Exception, trail) + offsetof(rt::Trail, room));
}

// Keeps the flags.
inline void load(x86::Assembler& a) {
  a.mov(thrown, word_at(instance, offsetof(rt::Instance, context)));
  a.mov(thrown, word_at(thrown, offsetof(rt::Context, pending)));
  a.mov(room, stored_room());
}

inline void store_site(x86::Assembler& a) {
  constexpr size_t sites = offsetof(rt::Exception, trail) + offsetof(rt::Trail, sites);
  a.mov(x86::qword_ptr(thrown, room, std::countr_zero(sizeof(rt::Site)), sites), scratch);
}

// The code offset is in the scratch register. `branch_if_full` emits a `js` to the code below.
template <typename Branch>
void append_and_return(x86::Assembler& a, Branch branch_if_full) {
  a.add(scratch, word_at(instance, offsetof(rt::Instance, first_site)));
  // This carries, which is the sign of a throw, unless there was no room.
  a.add(room, -1);
  branch_if_full();
  store_site(a);
  a.mov(stored_room(), room);
  a.ret();
}

inline void append_in_tail_and_return(x86::Assembler& a) {
  static_assert(std::has_single_bit(rt::Trail::tail_length));
  a.mov(stored_room(), room);
  a.and_(room.r32(), rt::Trail::tail_length - 1);
  store_site(a);
  a.mov(room, stored_room());
  a.stc();
  a.ret();
}

}  // namespace backstop::jit::x64::trail
