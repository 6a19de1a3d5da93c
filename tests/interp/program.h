// Runs text modules on the interpreter alone, below the public API.

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/exec/tier.h"
#include "runtime/store/store.h"

namespace backstop::interp {

using Slots = std::vector<rt::Slot>;

std::shared_ptr<rt::Executable> load_text(std::string_view text, rt::CodeOptions options = {},
                                          rt::TierUpPolicy* policy = nullptr);

// An instance in a store of its own.
class Program {
 public:
  // Imports are functions, and all of them are `host`.
  explicit Program(const std::shared_ptr<rt::Executable>& executable, rt::Invoker host = nullptr);
  explicit Program(std::string_view text) : Program(load_text(text)) {}

  rt::Outcome invoke(std::string_view name, const Slots& arguments = {});
  // Nothing unless the function returns.
  std::optional<Slots> call(std::string_view name, const Slots& arguments = {});

  rt::Store& store() { return store_; }
  rt::FunctionInstance& function(std::string_view name);

 private:
  rt::Store store_;
  rt::Instance* instance_ = nullptr;
};

void run_on_thread(size_t stack_size, std::function<void()> body);

}  // namespace backstop::interp
