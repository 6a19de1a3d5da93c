// Decoding a module with the help of the code cache, which remembers what validation found.
#pragma once

#include <memory>

#include "runtime/module/module.h"
#include "tiering/cache/cache.h"

namespace backstop::tiering {

// As rt::decode_module. With a cache, a module that is large enough to gain by it gets an identity.
rt::Module decode_module(const std::shared_ptr<const Cache>& cache, rt::Bytes binary,
                         std::shared_ptr<const void> owner);

}  // namespace backstop::tiering
