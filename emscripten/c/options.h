// What lies behind a backstop_wasi_options_t.
#pragma once

#include <backstop/c_hosts.h>
#include <backstop/wasi.h>

struct backstop_wasi_options_t {
  backstop::WasiOptions options;
};

namespace backstop::c {

inline WasiOptions options_or_defaults(const backstop_wasi_options_t* options) {
  return options == nullptr ? WasiOptions{} : options->options;
}

}  // namespace backstop::c
