// emscripten_log and its kin, which leave the formatting of a message to the host.

#include <fmt/printf.h>

#include <array>
#include <bit>

#include "emscripten/system/system.h"

namespace backstop::emscripten {
namespace {

using wasi::bind;
using wasi::NoResult;
using wasi::Pointer;

// Takes a conversion of printf apart, and the guest's arguments for it.
class Conversion {
 public:
  // `format` begins after the percent sign, and is moved past the conversion.
  Conversion(const SystemCall& call, std::string_view& format, wasi::RecordReader& arguments)
      : call_(call), format_(format), arguments_(arguments) {}

  std::string text() && {
    specification_ += take_any_of("-+ #0");
    take_count();
    if (!take_any_of(".").empty()) {
      specification_ += '.';
      take_count();
    }
    const std::string_view length = take_any_of("hljztL");
    const std::string_view letter = format_.substr(0, 1);
    format_.remove_prefix(letter.size());
    specification_ += letter;
    try {
      return convert(letter.empty() ? '\0' : letter.front(), length);
    } catch (const fmt::format_error&) {
      return specification_;
    }
  }

 private:
  std::string_view take_any_of(std::string_view letters) {
    const std::string_view taken = format_.substr(0, format_.find_first_not_of(letters));
    format_.remove_prefix(taken.size());
    return taken;
  }

  // A width or a precision. A huge one would make the host fill that much memory.
  void take_count() {
    constexpr size_t most_digits = 4;
    const std::string digits = take_any_of("*").empty()
                                   ? std::string{take_any_of("0123456789")}
                                   : std::to_string(arguments_.next<int32_t>());
    specification_ += digits.substr(0, most_digits);
  }

  std::string convert(char letter, std::string_view length) {
    const bool is_word = length == "l" || length == "z" || length == "t";
    const bool is_wide =
        length == "ll" || length == "j" || (is_word && call_.width() == wasi::Width::bits64);
    if (std::string_view{"dic"}.find(letter) != std::string_view::npos) {
      return fmt::sprintf(specification_,
                          is_wide ? arguments_.next<int64_t>() : arguments_.next<int32_t>());
    }
    if (std::string_view{"uoxX"}.find(letter) != std::string_view::npos) {
      return fmt::sprintf(specification_,
                          is_wide ? arguments_.next<uint64_t>() : arguments_.next<uint32_t>());
    }
    if (std::string_view{"eEfFgGaA"}.find(letter) != std::string_view::npos) {
      return fmt::sprintf(specification_, std::bit_cast<double>(arguments_.next<uint64_t>()));
    }
    if (letter != 's' && letter != 'p') {
      return letter == '%' ? "%" : specification_;
    }
    const auto pointer = arguments_.next<Pointer>();
    if (letter == 'p') {
      return pointer == Pointer::null ? "(nil)" : fmt::format("{:#x}", rt::raw(pointer));
    }
    return fmt::sprintf(specification_,
                        pointer == Pointer::null ? "(null)" : call_.c_string(pointer));
  }

  const SystemCall& call_;
  std::string_view& format_;
  wasi::RecordReader& arguments_;
  std::string specification_ = "%";
};

NoResult log_message(SystemCall& call, int32_t flags, std::string text) {
  if ((flags & log_flag::any_stack) != 0) {
    text.resize(text.find_last_not_of(" \t\r\n") + 1);
    text += text.empty() ? "" : "\n";
    text += describe_call_stack(call.caller().backtrace(), (flags & log_flag::no_paths) == 0);
  }
  const bool is_error = (flags & log_flag::warning_or_error) != 0;
  call.process().write_text(is_error ? posix::Fd::error : posix::Fd::output, text + '\n', call);
  return {};
}

NoResult log_text(SystemCall& call, int32_t flags, Pointer text) {
  return log_message(call, flags, call.c_string(text));
}

NoResult log_with_stack(SystemCall& call, Pointer text) {
  return log_text(call, log_flag::warning_or_error | log_flag::any_stack, text);
}

NoResult log_formatted(SystemCall& call, int32_t flags, Pointer format, Pointer values) {
  constexpr size_t longest_message = size_t{1} << 20U;
  const std::string pattern = call.c_string(format);
  wasi::RecordReader arguments{call, values};
  std::string text;
  for (std::string_view rest = pattern; !rest.empty() && text.size() < longest_message;) {
    const char letter = rest.front();
    rest.remove_prefix(1);
    text += letter == '%' ? Conversion{call, rest, arguments}.text() : std::string(1, letter);
  }
  return log_message(call, flags, std::move(text));
}

}  // namespace

std::span<const wasi::Binding> log_calls() {
  static constexpr std::array calls = {
      bind<log_formatted>("emscripten_log"),
      bind<log_text>("_emscripten_log_formatted"),
      bind<log_with_stack>("emscripten_console_trace"),
      bind<log_with_stack>("emscripten_dbg_backtrace"),
  };
  return calls;
}

}  // namespace backstop::emscripten
