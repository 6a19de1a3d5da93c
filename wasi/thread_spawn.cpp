#include "wasi/thread_spawn.h"

#include "api/threads.h"
#include "wasi/guest/error_numbers.h"
#include "wasi/guest/twin.h"

namespace backstop::wasi {
namespace {

// The C library keeps flags in the upper bits of a lock's owner.
constexpr uint32_t largest_thread_id = 0x1FFF'FFFF;

using ThreadStart = void(uint32_t id, uint32_t argument);

}  // namespace

Func make_thread_spawn(Store& store, const std::shared_ptr<Process>& process,
                       const HostFactory& make_host) {
  process->lock().enable();
  const auto spawn = [process, make_host](Caller& caller, uint32_t argument) -> int32_t {
    const Twin twin{caller.instance()};
    const rt::ThreadNumber number = internal::take_thread_number(caller.store());
    const auto prepare = [=](Store& own) -> internal::ThreadBody {
      internal::set_thread_number(own, number);
      const Instance instance = twin.instantiate(own, make_host(), *process);
      if (!instance.find("wasi_thread_start")) {
        throw LinkError{"a module that calls thread-spawn must export wasi_thread_start"};
      }
      const auto start = instance.func<ThreadStart>("wasi_thread_start");
      return [=] { start(rt::raw(number), argument); };
    };
    const bool has_started =
        rt::raw(number) <= largest_thread_id && internal::start_thread(caller.store(), prepare);
    return has_started ? static_cast<int32_t>(number) : -guest_errno({EAGAIN});
  };
  return Func{store, spawn};
}

}  // namespace backstop::wasi
