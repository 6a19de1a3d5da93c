// Exceptions cross the boundary in both directions.
#include <backstop/backstop.h>

#include <cstdint>
#include <iostream>
#include <stdexcept>

constexpr const char* guest = R"(
  (module
    (import "host" "not_a_digit" (tag $not_a_digit (param i32)))
    (import "host" "digit" (func $digit (param i32) (result i32)))
    (tag $too_big (export "too_big") (param i32))

    (func (export "digit_or_zero") (param $character i32) (result i32)
      (try (result i32)
        (do (call $digit (local.get $character)))
        (catch_all (i32.const 0))))

    (func (export "bit") (param $character i32) (result i32) (local $value i32)
      (local.set $value (call $digit (local.get $character)))
      (if (i32.gt_u (local.get $value) (i32.const 1))
        (then (throw $too_big (local.get $value))))
      (local.get $value)))
)";

int main() try {
  const backstop::Engine engine;
  backstop::Store store{engine};
  const backstop::Tag<int32_t> not_a_digit{store};

  backstop::Linker linker{store};
  linker.define("host", "not_a_digit", not_a_digit);
  linker.define("host", "digit", [&](int32_t character) -> backstop::Result<int32_t> {
    if (character == 0) {
      throw std::invalid_argument{"end of input"};
    }
    if (character < '0' || character > '9') {
      return not_a_digit(character);
    }
    return character - '0';
  });
  const auto instance = linker.instantiate(backstop::Module::from_text(engine, guest));
  const auto digit_or_zero = instance.func<int32_t(int32_t)>("digit_or_zero");
  const auto bit = instance.func<int32_t(int32_t)>("bit");

  // The host throws, and the guest catches.
  std::cout << "x counts as " << digit_or_zero('x') << '\n';

  // The guest throws, and the host catches.
  try {
    bit('7');
  } catch (const backstop::Exception& exception) {
    if (const auto payload = exception.match(instance.tag<int32_t>("too_big"))) {
      std::cout << std::get<0>(*payload) << " is too big for a bit\n";
    }
  }

  // The host throws, nobody catches, and the call returns that as a result.
  if (const auto payload = bit.try_call('y').caught(not_a_digit)) {
    std::cout << static_cast<char>(std::get<0>(*payload)) << " is not a digit\n";
  }

  // The host's own C++ exception passes the guest's catch_all.
  try {
    digit_or_zero(0);
  } catch (const std::invalid_argument& error) {
    std::cout << "the host gave up: " << error.what() << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
