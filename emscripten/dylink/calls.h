// The imports behind dlopen and dlsym. The C library keeps the handles and the text of dlerror.
#pragma once

#include <span>

#include "emscripten/dylink/loader.h"

namespace backstop::emscripten {

class LoaderCall : public SystemCall {
 public:
  using State = Loader;

  LoaderCall(Loader& loader, Caller& caller, wasi::Width width)
      : SystemCall(*loader.thread(), caller, width), loader_(loader) {}

  [[nodiscard]] Loader& loader() const { return loader_; }

 private:
  Loader& loader_;
};

std::span<const wasi::Binding> loader_calls();

}  // namespace backstop::emscripten
