// The steps of rt::Trail::append, which functions and stubs share. While a throw returns from frame
// to frame, the trail stays in the registers that registers.h names.
#pragma once

#include <bit>
#include <cstddef>

#include "jit/arm64/assembler.h"
#include "runtime/store/instance.h"

namespace backstop::jit::arm64::trail {

inline constexpr a64::Gp sites = gp(reg::trail_sites);
inline constexpr a64::Gp room = gp(reg::trail_room);
inline constexpr a64::Gp first_site = gp(reg::first_site);

inline a64::Mem stored_room() {
  constexpr auto distance = int32_t{offsetof(rt::Trail, sites) - offsetof(rt::Trail, room)};
  return a64::ptr(sites, -distance);
}

inline void load_first_site(Assembler& a) {
  a.ldr(first_site, address_at(instance, offsetof(rt::Instance, first_site)));
}

// Keeps the flags.
inline void load(Assembler& a) {
  a.ldr(sites, address_at(context, offsetof(rt::Context, pending)));
  a.add(sites, sites, offsetof(rt::Exception, trail) + offsetof(rt::Trail, sites));
  a.ldr(room, stored_room());
  load_first_site(a);
}

inline void store_site(Assembler& a, const a64::Gp& position) {
  a.str(scratch, a64::ptr(sites, position, a64::lsl(std::countr_zero(sizeof(rt::Site)))));
  a.str(room, stored_room());
}

// The site is in x16. `is_full` leads to the code below.
inline void append_and_return(Assembler& a, const asmjit::Label& is_full) {
  // This sets the carry flag, which is the sign of a throw, unless there was no room.
  a.subs(room, room, 1);
  a.b_mi(is_full);
  store_site(a, room);
  a.ret(link);
}

inline void append_in_tail_and_return(Assembler& a) {
  static_assert(std::has_single_bit(rt::Trail::tail_length));
  a.and_(helper, room, rt::Trail::tail_length - 1);
  store_site(a, helper);
  a.signal_outcome(/*throws=*/true);
  a.ret(link);
}

}  // namespace backstop::jit::arm64::trail
