// Decodes the custom section "name".
#pragma once

#include "runtime/module/module.h"

namespace backstop::rt {

// A damaged name section does not make a module invalid: this gives the names before the damage.
Names read_name_section(Bytes contents);

}  // namespace backstop::rt
