// Gives a module the policy that decides which tier runs each of its functions.
#pragma once

#include <memory>
#include <string_view>

#include "runtime/module/module.h"
#include "runtime/store/executable.h"
#include "tiering/tiers.h"

namespace backstop::tiering {

// Why this build or processor cannot run compiled code; empty if it can. Mode::automatic then
// interprets, and the caller must refuse Mode::compile, Mode::stress and compile_all.
std::string_view jit_obstacle();

// Whether any function may come to run as machine code.
bool compiles(const Options& options);

std::shared_ptr<rt::Executable> load(const std::shared_ptr<Tiers>& tiers,
                                     std::shared_ptr<const rt::Module> module);

// The FunctionInstance::native_entry of a host function.
const void* host_function_entry(const rt::DefinedType& type, const Options& options);

}  // namespace backstop::tiering
