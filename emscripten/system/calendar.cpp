// Calendar time, in the host's time zone.

#include <array>
#include <ctime>
#include <string>

#include "emscripten/system/system.h"

namespace backstop::emscripten {
namespace {

using wasi::bind;
using wasi::Buffer;
using wasi::NoResult;
using wasi::Out;
using wasi::Pointer;
using wasi::Size;
using wasi::Text;

// The guest's `struct tm` has these, then tm_gmtoff, then tm_zone, which its libc sets.
constexpr std::array tm_fields = {&tm::tm_sec,  &tm::tm_min,  &tm::tm_hour,
                                  &tm::tm_mday, &tm::tm_mon,  &tm::tm_year,
                                  &tm::tm_wday, &tm::tm_yday, &tm::tm_isdst};

tm read_tm(wasi::RecordReader& reader) {
  tm time{};
  for (const auto field : tm_fields) {
    time.*field = reader.next<int32_t>();
  }
  time.tm_gmtoff = static_cast<int32_t>(reader.next<Size>());
  return time;
}

tm read_tm(const SystemCall& call, Pointer address) {
  wasi::RecordReader reader(call, address);
  return read_tm(reader);
}

void write_tm(const SystemCall& call, Pointer address, const tm& time) {
  wasi::RecordWriter record(call);
  for (const auto field : tm_fields) {
    record.add<int32_t>(time.*field);
  }
  record.add<Size>(static_cast<Size>(time.tm_gmtoff)).write_to(address);
}

using Splitter = tm* (*)(const time_t*, tm*);
using Joiner = time_t (*)(tm*);

// Returns whether the year is out of range.
template <Splitter Split>
int32_t try_split_time(SystemCall& call, int64_t seconds, Pointer result) {
  const time_t instant = seconds;
  tm time{};
  const bool fits = Split(&instant, &time) != nullptr;
  write_tm(call, result, fits ? time : tm{});
  return fits ? 0 : 1;
}

template <Splitter Split>
NoResult split_time(SystemCall& call, int64_t seconds, Pointer result) {
  try_split_time<Split>(call, seconds, result);
  return {};
}

template <Splitter Split>
NoResult split_time_at(SystemCall& call, Pointer seconds, Pointer result) {
  return split_time<Split>(call, call.load<int32_t>(seconds), result);
}

template <Joiner Join>
int64_t join_time(SystemCall& call, Pointer address) {
  tm time = read_tm(call, address);
  const time_t seconds = Join(&time);
  write_tm(call, address, time);
  return seconds;
}

struct Zone {
  tm standard;
  tm daylight;
};

// Two instants half a year apart show both of a zone's offsets, in either hemisphere.
Zone local_zone() {
  ::tzset();
  const auto in_month = [now = std::time(nullptr)](int month) {
    tm time{};
    ::localtime_r(&now, &time);
    time.tm_mon = month;
    time.tm_mday = 1;
    time.tm_isdst = -1;
    std::mktime(&time);
    return time;
  };
  constexpr int january = 0;
  constexpr int july = 6;
  const tm first = in_month(january);
  const tm second = in_month(july);
  return first.tm_isdst > 0 ? Zone{second, first} : Zone{first, second};
}

std::string zone_name(const tm& time) {
  constexpr size_t longest_name = 16;
  return std::string(std::string_view(time.tm_zone).substr(0, longest_name)) + '\0';
}

Zone store_zone_offsets(Out<Size> seconds_west, Out<int32_t> has_daylight) {
  const Zone zone = local_zone();
  seconds_west.set(static_cast<Size>(-zone.standard.tm_gmtoff));
  has_daylight.set(zone.daylight.tm_isdst > 0 ? 1 : 0);
  return zone;
}

NoResult describe_zone(SystemCall& call, Out<Size> seconds_west, Out<int32_t> has_daylight,
                       Pointer standard_name, Pointer daylight_name) {
  const Zone zone = store_zone_offsets(seconds_west, has_daylight);
  call.write(standard_name, zone_name(zone.standard));
  call.write(daylight_name, zone_name(zone.daylight));
  return {};
}

// The form in 3.1 releases, where the host allocates the names.
NoResult describe_zone_on_heap(SystemCall& call, Out<Size> seconds_west, Out<int32_t> has_daylight,
                               Pointer names) {
  const Zone zone = store_zone_offsets(seconds_west, has_daylight);
  const auto allocate = call.main_instance().func<uint32_t(uint32_t)>("malloc");
  wasi::RecordWriter pointers(call);
  for (const std::string& name : {zone_name(zone.standard), zone_name(zone.daylight)}) {
    const Pointer copy{allocate(name.size())};
    posix::require(copy != Pointer::null, ENOMEM);
    call.write(copy, name);
    pointers.add<Pointer>(copy);
  }
  pointers.write_to(names);
  return {};
}

Pointer format_asctime(SystemCall& call, Pointer address, Pointer buffer) {
  constexpr size_t longest_result = 25;
  const tm time = read_tm(call, address);
  std::string text(longest_result * 4, '\0');
  text.resize(std::strftime(text.data(), text.size(), "%a %b %e %T %Y\n", &time));
  call.write(buffer, text.substr(0, longest_result) + '\0');
  return buffer;
}

Size format_time(SystemCall& call, Buffer target, const Text& format, Pointer address) {
  wasi::RecordReader reader(call, address);
  tm time = read_tm(reader);
  const auto zone_address = reader.next<Pointer>();
  const std::string zone(zone_address == Pointer::null ? "" : call.c_string(zone_address));
  time.tm_zone = zone.c_str();
  return Size{std::strftime(target.data(), target.size(), format.c_str(), &time)};
}

Size format_time_in(SystemCall& call, Buffer target, const Text& format, Pointer address,
                    Pointer /*locale*/) {
  return format_time(call, target, format, address);
}

Pointer parse_time(SystemCall& call, Pointer text, const Text& format, Pointer address) {
  tm time = read_tm(call, address);
  const std::string input = call.c_string(text);
  const char* end = ::strptime(input.c_str(), format.c_str(), &time);
  if (end == nullptr) {
    return Pointer::null;
  }
  write_tm(call, address, time);
  return text + (end - input.c_str());
}

Pointer parse_time_in(SystemCall& call, Pointer text, const Text& format, Pointer address,
                      Pointer /*locale*/) {
  return parse_time(call, text, format, address);
}

// The rest were imports only while time_t had 32 bits.
constexpr long nanoseconds_per_microsecond = 1000;

timespec now(clockid_t clock) {
  timespec time{};
  posix::checked(::clock_gettime(clock, &time));
  return time;
}

int32_t seconds_now(SystemCall& call, Pointer result) {
  raise_timers_if_due(call);
  const auto seconds = static_cast<int32_t>(std::time(nullptr));
  if (result != Pointer::null) {
    call.store(result, seconds);
  }
  return seconds;
}

void time_of_day(SystemCall& call, Pointer result, Pointer /*zone*/) {
  const timespec time = now(CLOCK_REALTIME);
  wasi::RecordWriter(call)
      .add<int32_t>(time.tv_sec)
      .add<int32_t>(time.tv_nsec / nanoseconds_per_microsecond)
      .write_to(result);
}

void clock_time(SystemCall& call, int32_t clock, Pointer result) {
  const timespec time = now(clock == CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC);
  wasi::RecordWriter(call).add<int32_t>(time.tv_sec).add<int32_t>(time.tv_nsec).write_to(result);
}

void clock_resolution(SystemCall& call, int32_t /*clock*/, Pointer result) {
  wasi::RecordWriter(call).add<int32_t>(0).add<int32_t>(1).write_to(result);
}

double difference(SystemCall& /*call*/, int32_t end, int32_t start) {
  return std::difftime(end, start);
}

// Returns its base, or 0.
int32_t time_in_base(SystemCall& call, Pointer result, int32_t base) {
  if (base != TIME_UTC) {
    return 0;
  }
  clock_time(call, CLOCK_REALTIME, result);
  return base;
}

int32_t processor_time(SystemCall& /*call*/) {
  return static_cast<int32_t>(std::clock());
}

}  // namespace

std::span<const wasi::Binding> calendar_calls() {
  static constexpr std::array calls = {
      bind<format_asctime>("__asctime_r"),
      bind<split_time<::gmtime_r>>("_gmtime_js"),
      bind<split_time<::localtime_r>>("_localtime_js"),
      bind<join_time<::mktime>>("_mktime_js"),
      bind<join_time<::timegm>>("_timegm_js"),
      bind<describe_zone>("_tzset_js"),
      bind<parse_time>("strptime"),
      bind<parse_time_in>("strptime_l"),
      // The forms in later releases.
      bind<try_split_time<::gmtime_r>>("_gmtime_js"),
      bind<try_split_time<::localtime_r>>("_localtime_js"),
      // The forms in 3.1 releases.
      bind<split_time_at<::gmtime_r>>("_gmtime_js"),
      bind<split_time_at<::localtime_r>>("_localtime_js"),
      bind<describe_zone_on_heap>("_tzset_js"),
      bind<processor_time>("clock"),
      bind<clock_time>("clock_gettime"),
      bind<clock_time>("__clock_gettime"),
      bind<clock_resolution>("clock_getres"),
      bind<difference>("difftime"),
      bind<time_in_base>("timespec_get"),
      bind<time_of_day>("gettimeofday"),
      bind<format_time>("strftime"),
      bind<format_time_in>("strftime_l"),
      bind<seconds_now>("time"),
  };
  return calls;
}

}  // namespace backstop::emscripten
