// A module with its code on every tier, as a store sees it. The runtime knows no tier by name.
//
// An executable is shared by its instances, in any stores on any threads.
#pragma once

#include <memory>

#include "runtime/module/module.h"
#include "runtime/store/function_instance.h"

namespace backstop::rt {

class Executable {
 public:
  virtual ~Executable() = default;

  virtual const Module& module() const = 0;

  // The same module for an instance that has a 32-bit memory without a guard. Null if this one
  // checks every access already.
  virtual std::shared_ptr<Executable> without_guards() { return nullptr; }

  // Makes a new instance of a defined function callable.
  virtual void bind(FunctionInstance& function) = 0;
};

}  // namespace backstop::rt
