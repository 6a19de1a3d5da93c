// A class that embind gives to JavaScript, and JavaScript's objects in C++.
#include <emscripten.h>
#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace {

class Greeter {
 public:
  explicit Greeter(std::string greeting) : greeting_(std::move(greeting)) {}

  std::string greet(const emscripten::val& person) const {
    if (!person.hasOwnProperty("name")) {
      throw std::invalid_argument{"nameless"};
    }
    return greeting_ + ", " + person["name"].as<std::string>();
  }

 private:
  std::string greeting_;
};

}  // namespace

EMSCRIPTEN_BINDINGS(greeter) {
  emscripten::class_<Greeter>("Greeter").constructor<std::string>().function("greet",
                                                                             &Greeter::greet);
}

int main() {
  emscripten_run_script(R"(
    const greeter = new Module.Greeter("Grüß dich");
    try {
      greeter.greet({});
    } catch (thrown) {
      console.log(thrown instanceof WebAssembly.Exception);
    }
    console.log(greeter.greet({ name: "Zoë" }));
    greeter.delete();
  )");
}
