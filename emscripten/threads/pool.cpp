#include "emscripten/threads/pool.h"

#include "api/threads.h"
#include "emscripten/program/guest.h"

namespace backstop::emscripten {
namespace {

using wasi::Pointer;

void post_start(const WorkerCall& call, const Contact& contact, const Pool::Start& start) {
  const rt::ThreadNumber number = internal::take_thread_number(call.caller().store());
  contact.events->post([worker = contact.worker, number, start](const Instance& instance) {
    internal::set_thread_number(internal::store_of(instance), number);
    start(*worker, instance);
  });
}

}  // namespace

Pool::Pool(const Program& program, Equip equip)
    : equip_(std::move(equip)),
      scripted_stack_size_(program.script() != nullptr && program.code().has_shared_memory()
                               ? program.script()->thread_stack_size()
                               : std::nullopt) {}

// Unless the link says otherwise, it is that of the main thread.
uint32_t Pool::default_stack_size(const Instance& instance) const {
  constexpr uint32_t emcc_default = uint32_t{64} << 10U;
  const auto base = find_function(instance, {"emscripten_stack_get_base"}, "p");
  const auto end = find_function(instance, {"emscripten_stack_get_end"}, "p");
  if (scripted_stack_size_ || !base || !end) {
    return scripted_stack_size_.value_or(emcc_default);
  }
  const GuestMemory memory = memory_of(instance);
  return static_cast<uint32_t>(memory.from_value(base->call().front()) -
                               memory.from_value(end->call().front()));
}

// Null if no thread can be had.
std::shared_ptr<Contact> Pool::hire(const WorkerCall& call) {
  {
    const std::scoped_lock lock{mutex_};
    while (!idle_.empty()) {
      std::shared_ptr<Contact> contact = std::move(idle_.back());
      idle_.pop_back();
      if (!contact->is_gone) {
        return contact;
      }
    }
  }
  const wasi::Twin twin{call.main_instance()};
  const auto hired = std::make_shared<std::shared_ptr<Contact>>();
  const auto prepare = [pool = shared_from_this(), twin,
                        hired](Store& store) -> internal::ThreadBody {
    const auto equipped = pool->equip_(store, twin, pool);
    *hired = equipped.first->contact();
    return [equipped] { equipped.first->serve(equipped.second); };
  };
  return internal::start_thread(call.caller().store(), prepare) ? *hired : nullptr;
}

void Pool::add_main_pthread(const WorkerCall& call, Pointer pthread) {
  const std::scoped_lock lock{mutex_};
  if (!call.thread().is_main || !pthreads_.empty()) {
    throw aborted("the main thread was set up twice, or too late");
  }
  pthreads_.emplace(pthread, Pthread{main_});
}

bool Pool::start_pthread(const WorkerCall& call, Pointer pthread, const Start& start) {
  const Hold charge = call.events().activity().charge();
  const std::shared_ptr<Contact> contact = hire(call);
  if (!contact) {
    return false;
  }
  const std::scoped_lock lock{mutex_};
  if (!pthreads_.emplace(pthread, Pthread{contact, charge}).second) {
    throw aborted("a thread was started twice");
  }
  post_start(call, *contact, start);
  return true;
}

bool Pool::reach(Pointer pthread, const std::function<void(Contact&)>& deliver) {
  const std::scoped_lock lock{mutex_};
  const auto found = pthreads_.find(pthread);
  if (found == pthreads_.end() || !found->second.contact || found->second.contact->is_gone) {
    return false;
  }
  deliver(*found->second.contact);
  return true;
}

std::vector<Pointer> Pool::running_pthreads() {
  const std::scoped_lock lock{mutex_};
  std::vector<Pointer> running;
  for (const auto& [pthread, record] : pthreads_) {
    if (record.contact && record.contact != main_) {
      running.push_back(pthread);
    }
  }
  return running;
}

// With the lock held.
void Pool::forget(Pointer pthread) {
  pthreads_.erase(pthread);
  unfreed_.push_back(pthread);
}

void Pool::release(Pointer pthread, bool is_detached) {
  std::shared_ptr<rt::Wakeable> joiner;
  {
    const std::scoped_lock lock{mutex_};
    Pthread& record = pthreads_.at(pthread);
    record.contact->events->clear(/*is_final=*/false);
    record.contact->has_mail = false;
    idle_.push_back(std::exchange(record.contact, nullptr));
    joiner = record.joiner;
    if (is_detached) {
      forget(pthread);
    }
    // The next pthread_create frees it too, in case the main thread never gets to its loop.
    if (is_detached && !has_asked_main_to_free_.exchange(true)) {
      main_->events->post([this](const Instance& instance) {
        has_asked_main_to_free_ = false;
        free_blocks(instance);
      });
    }
  }
  if (joiner) {
    joiner->wake();
  }
}

void Pool::await_release(Store& store, Pointer pthread) {
  for (;; internal::sleep_until(store)) {
    const std::scoped_lock lock{mutex_};
    const auto found = pthreads_.find(pthread);
    if (found == pthreads_.end()) {
      return;
    }
    if (!found->second.contact) {
      forget(pthread);
      return;
    }
    found->second.joiner = internal::waker_of(store);
  }
}

void Pool::free_blocks(const Instance& instance) {
  std::vector<Pointer> blocks;
  {
    const std::scoped_lock lock{mutex_};
    if (keepers_ == 0) {
      blocks.swap(unfreed_);
    }
  }
  for (const Pointer pthread : blocks) {
    required_function(instance, {"_emscripten_thread_free_data"}, "vp")
        .call({memory_of(instance).to_value(rt::raw(pthread))});
  }
}

Hold Pool::keep_blocks() {
  const std::scoped_lock lock{mutex_};
  ++keepers_;
  return {this, [this](void* /*unused*/) {
            const std::scoped_lock later_lock{mutex_};
            --keepers_;
          }};
}

std::optional<WasmWorkerId> Pool::start_wasm_worker(const WorkerCall& call,
                                                    std::optional<WasmWorkerId> id,
                                                    const Start& start) {
  const std::shared_ptr<Contact> contact = hire(call);
  if (!contact) {
    return std::nullopt;
  }
  const std::scoped_lock lock{mutex_};
  const Worker::WasmWorker identity{id.value_or(static_cast<WasmWorkerId>(++last_wasm_worker_)),
                                    call.worker().contact()};
  wasm_workers_.insert_or_assign(identity.id,
                                 WasmWorker{contact, call.events().activity().detain_main()});
  post_start(call, *contact, [identity, start](Worker& worker, const Instance& instance) {
    worker.wasm_worker() = identity;
    start(worker, instance);
  });
  return identity.id;
}

std::shared_ptr<Contact> Pool::find_wasm_worker(WasmWorkerId id) {
  const std::scoped_lock lock{mutex_};
  const auto found = wasm_workers_.find(id);
  return found == wasm_workers_.end() ? nullptr : found->second.contact;
}

void Pool::terminate_wasm_workers(std::optional<WasmWorkerId> id) {
  const std::scoped_lock lock{mutex_};
  std::erase_if(wasm_workers_, [id](const auto& entry) {
    const bool is_meant = id.value_or(entry.first) == entry.first;
    if (is_meant) {
      entry.second.contact->interrupter.interrupt();
    }
    return is_meant;
  });
}

}  // namespace backstop::emscripten
