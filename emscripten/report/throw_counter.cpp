#include <backstop/report.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "api/recent_throws.h"
#include "api/store_state.h"
#include "api/type_conversion.h"
#include "emscripten/program/guest.h"
#include "emscripten/report/plumbing.h"
#include "emscripten/report/thrown_object.h"
#include "runtime/store/scratch_records.h"
#include "runtime/unwind/frame_walker.h"

namespace backstop {

struct ThrowCounter::Counts {
  // The module, the offset and the type.
  using Key = std::tuple<const rt::Module*, uint64_t, std::string>;

  struct Site {
    ThrowSite site;
    uint64_t all_frames_left = 0;
  };

  std::mutex mutex;
  std::map<Key, Site> sites;
};

// For one store. How far an exception goes is known only afterwards, so each throw is counted when
// the next is made.
class ThrowCounter::Watch {
 public:
  Watch(detail::StoreState& store, std::shared_ptr<Counts> counts)
      : store_(store), counts_(std::move(counts)) {}
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { count_last(); }

  void on_throw() {
    count_last();
    const rt::Exception& thrown = *store_.context().pending;
    const rt::Backtrace live = rt::live_backtrace(store_.context(), frames_wanted);
    if (live.frames.empty()) {
      return;
    }
    const auto instance = store_.wrap<Instance>(live.frames.front().instance);
    const auto [known, is_new] = known_.try_emplace(key_of(instance, live, thrown));
    if (is_new) {
      known->second = identify(instance, live, thrown);
    }
    last_ = known->second;
    last_record_ = &thrown;
  }

 private:
  // The thrower, and the library's functions above it.
  static constexpr uint64_t frames_wanted = 4;
  // Bounds what a guest can make the host keep.
  static constexpr size_t most_sites = 100'000;

  // The offsets of those frames, and the address of the type_info.
  using Key = std::array<uint64_t, frames_wanted + 1>;

  struct Known {
    Counts::Site* site = nullptr;
    uint64_t plumbing = 0;
  };

  Key key_of(const Instance& instance, const rt::Backtrace& live, const rt::Exception& thrown) {
    if (known_.size() == most_sites) {
      known_.clear();
    }
    Key key{};
    for (size_t depth = 0; depth < std::min(live.frames.size(), frames_wanted); ++depth) {
      key.at(depth) = rt::raw(live.frames[depth].instance->site(live.frames[depth].offset));
    }
    const uint64_t payload = internal::first_payload_bits(thrown);
    const auto object = emscripten::find_thrown_object(instance, *thrown.tag, payload);
    key.back() = object ? object->type_info : 0;
    return key;
  }

  static std::string type_of(const Instance& instance, const rt::Exception& thrown) {
    using namespace emscripten;
    const uint64_t payload = internal::first_payload_bits(thrown);
    if (const auto object = find_thrown_object(instance, *thrown.tag, payload)) {
      const auto name = attempt([&] { return type_name(memory_of(instance), object->type_info); });
      return name ? name.value() : "";
    }
    return is_longjmp(instance, *thrown.tag, payload) ? "longjmp" : "";
  }

  Known identify(const Instance& instance, const rt::Backtrace& live, const rt::Exception& thrown) {
    Backtrace place = detail::to_public(live);
    const size_t plumbing = emscripten::drop_plumbing(place);
    if (place.frames.empty()) {
      return {};
    }
    place.frames.resize(1);
    place.omitted = 0;
    const std::string type = type_of(instance, thrown);
    const Counts::Key key{live.frames[plumbing].instance->module, place.frames.front().offset,
                          type};
    const std::scoped_lock lock{counts_->mutex};
    if (counts_->sites.size() == most_sites && !counts_->sites.contains(key)) {
      return {};
    }
    return {&counts_->sites.try_emplace(key, Counts::Site{{place, type}}).first->second, plumbing};
  }

  void count_last() {
    const Known last = std::exchange(last_, {});
    if (last.site == nullptr) {
      return;
    }
    const uint64_t length = rt::ScratchRecords::latest_of(*last_record_).trail.length();
    const std::scoped_lock lock{counts_->mutex};
    last.site->site.count += 1;
    last.site->all_frames_left += length - std::min(length, last.plumbing);
  }

  detail::StoreState& store_;
  std::shared_ptr<Counts> counts_;
  std::map<Key, Known> known_;
  Known last_;
  const rt::Exception* last_record_ = nullptr;
};

ThrowCounter::ThrowCounter() : counts_(std::make_shared<Counts>()) {}

void ThrowCounter::watch(Store& store) const {
  if (!store.engine().options().counts_throws) {
    throw UsageError{"counting throws needs EngineOptions::counts_throws"};
  }
  const auto watch = std::make_shared<Watch>(detail::state_of(store), counts_);
  internal::observe_throws(store, [watch] { watch->on_throw(); });
}

std::vector<ThrowSite> ThrowCounter::sites() const {
  std::vector<ThrowSite> sites;
  const std::scoped_lock lock{counts_->mutex};
  for (const auto& [key, each] : counts_->sites) {
    if (each.site.count != 0) {
      sites.push_back(each.site);
      sites.back().frames_left =
          static_cast<double>(each.all_frames_left) / static_cast<double>(each.site.count);
    }
  }
  std::ranges::sort(sites, {}, [](const ThrowSite& site) {
    return std::tuple{~site.count, site.place.frames.front().offset, site.type_name};
  });
  return sites;
}

}  // namespace backstop
