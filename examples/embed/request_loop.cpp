// Serves each request in a fresh copy of an initialised guest. The guest looks a price up as if
// that took no time; the host suspends it meanwhile, and serves the others.
#include <backstop/backstop.h>
#include <backstop/budget.h>
#include <backstop/linked_module.h>
#include <backstop/task.h>

#include <chrono>
#include <functional>
#include <iostream>
#include <list>
#include <stack>

namespace {

using namespace backstop;

constexpr const char* shop_text = R"(
  (import "database" "price_of" (func $price_of (param i32) (result i32)))
  (memory 1)
  (func (export "initialize")
    (i32.store (i32.const 0) (i32.const 5)))  ;; The postage.
  (func (export "order") (param $item i32) (result i32)
    (i32.store (i32.const 0) (i32.add (call $price_of (local.get $item)) (i32.load (i32.const 0))))
    (i32.load (i32.const 0)))
)";

// A store of its own keeps one request from seeing what another has left.
struct Request {
  Request(const Engine& engine, const LinkedModule& shop, int32_t item)
      : store{engine, {.max_memory = 1 << 20}},
        task{store, [this, &shop, item] {
               const Deadline deadline{store, std::chrono::minutes{1}};
               return shop.instantiate(store).func<int32_t(int32_t)>("order")(item);
             }} {}

  Store store;
  Task<int32_t> task;
};

Snapshot initialize(const Module& module, const Definitions& imports, const Engine& engine) {
  Store store{engine};
  const Instance instance = LinkedModule{module, imports}.instantiate(store);
  instance.func("initialize").call();
  return Snapshot{instance};
}

}  // namespace

int main() {
  // It stands for an event loop, and answers the last query first.
  std::stack<std::function<void()>> replies;
  Definitions imports;
  imports.define("database", "price_of", [&](Caller& caller, int32_t item) {
    return suspend<int32_t>(caller.store(), [&](const Resumer<int32_t>& resume) {
      replies.emplace([=] { item == 0 ? resume(Trap{"no such item"}) : resume(item * 100); });
    });
  });

  const Engine engine;
  const Module module = Module::from_text(engine, shop_text);
  const LinkedModule shop{initialize(module, imports, engine), imports};

  std::list<Request> requests;
  for (const int32_t item : {1, 0, 3}) {
    Task<int32_t>& task = requests.emplace_back(engine, shop, item).task;
    std::cout << "item " << item << " is ordered\n";
    task.when_done([&task, item] {
      const Result<int32_t>& total = task.result();
      std::cout << "item " << item << ": "
                << (total ? std::to_string(total.value()) : total.failure().message()) << '\n';
    });
  }
  for (; !replies.empty(); replies.pop()) {
    replies.top()();
  }
}
