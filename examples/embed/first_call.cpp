// Calls a guest, which calls the host with a string in its memory.
#include <backstop/backstop.h>

#include <cstdint>
#include <iostream>

constexpr const char* guest = R"(
  (module
    (import "host" "say" (func $say (param i32 i32)))
    (memory 1)
    (data (i32.const 0) "adding")
    (func (export "add") (param i32 i32) (result i32)
      (call $say (i32.const 0) (i32.const 6))
      (i32.add (local.get 0) (local.get 1))))
)";

int main() try {
  const backstop::Engine engine;
  const auto module = backstop::Module::from_text(engine, guest);

  backstop::Store store{engine};
  backstop::Linker linker{store};
  linker.define("host", "say", [](backstop::Caller& caller, uint32_t text, uint32_t size) {
    std::cout << "the guest says: " << caller.memory().string(text, size) << '\n';
  });

  const auto add = linker.instantiate(module).func<int32_t(int32_t, int32_t)>("add");
  const int32_t sum = add(2, 3);
  std::cout << "2 + 3 = " << sum << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
