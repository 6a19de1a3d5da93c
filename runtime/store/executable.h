// A module with its code on every tier, as a store sees it. The runtime knows no tier by name.
//
// An executable is shared by its instances, in any stores on any threads.
#pragma once

#include "runtime/module/module.h"
#include "runtime/store/function_instance.h"

namespace backstop::rt {

class Executable {
 public:
  virtual ~Executable() = default;

  virtual const Module& module() const = 0;

  // Makes a new instance of a defined function callable.
  virtual void bind(FunctionInstance& function) = 0;
};

}  // namespace backstop::rt
