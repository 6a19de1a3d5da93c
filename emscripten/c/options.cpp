#include "emscripten/c/options.h"

#include <backstop/error.h>

#include <string>

#include "api/c/errors.h"

namespace backstop::c {
namespace {

WasiOptions& grants_at(backstop_wasi_options_t* options) {
  return required(options, "pointer to the options").options;
}

OutputStream& output_at(backstop_wasi_options_t* options, int stream) {
  if (stream != BACKSTOP_STDOUT && stream != BACKSTOP_STDERR) {
    refuse_number("output stream", stream);
  }
  WasiOptions& grants = grants_at(options);
  return stream == BACKSTOP_STDOUT ? grants.standard_output : grants.standard_error;
}

}  // namespace

extern "C" {

backstop_wasi_options_t* backstop_wasi_options_new(void) {
  return guarded([] { return new backstop_wasi_options_t; });
}

void backstop_wasi_options_delete(backstop_wasi_options_t* options) {
  delete options;
}

bool backstop_wasi_add_argument(backstop_wasi_options_t* options, const char* argument) {
  return succeeds(
      [&] { grants_at(options).arguments.emplace_back(required_text(argument, "argument")); });
}

bool backstop_wasi_add_variable(backstop_wasi_options_t* options, const char* name,
                                const char* value) {
  return succeeds([&] {
    std::string entry{required_text(name, "name")};
    if (entry.empty() || entry.find('=') != std::string::npos) {
      throw UsageError{"the name of a variable can be neither empty nor hold a '='"};
    }
    entry += '=';
    entry += required_text(value, "value");
    grants_at(options).environment.push_back(std::move(entry));
  });
}

bool backstop_wasi_add_directory(backstop_wasi_options_t* options, const char* host_path,
                                 const char* guest_path, bool read_only) {
  return succeeds([&] {
    DirectoryGrant grant;
    grant.host_path = required_text(host_path, "host's path");
    grant.guest_path = guest_path == nullptr ? "" : guest_path;
    grant.read_only = read_only;
    grants_at(options).directories.push_back(std::move(grant));
  });
}

bool backstop_wasi_set_working_directory(backstop_wasi_options_t* options, const char* guest_path) {
  return succeeds(
      [&] { grants_at(options).working_directory = required_text(guest_path, "path"); });
}

bool backstop_wasi_set_max_descriptors(backstop_wasi_options_t* options, uint32_t count) {
  return succeeds([&] { grants_at(options).max_descriptors = count; });
}

bool backstop_wasi_allow_all(backstop_wasi_options_t* options) {
  return succeeds([&] { grants_at(options).allow_all = true; });
}

bool backstop_wasi_inherit_streams(backstop_wasi_options_t* options) {
  return succeeds([&] { grants_at(options).inherit_streams(); });
}

bool backstop_wasi_set_descriptor(backstop_wasi_options_t* options, int stream, int descriptor) {
  return succeeds([&] {
    if (descriptor < 0) {
      refuse_number("descriptor", descriptor);
    }
    if (stream == BACKSTOP_STDIN) {
      grants_at(options).standard_input = HostDescriptor{descriptor};
    } else {
      output_at(options, stream) = HostDescriptor{descriptor};
    }
  });
}

bool backstop_wasi_set_input(backstop_wasi_options_t* options, const char* bytes, size_t size) {
  return succeeds([&] {
    grants_at(options).standard_input = std::string{required_text(bytes, size, "input")};
  });
}

bool backstop_wasi_set_output(backstop_wasi_options_t* options, int stream,
                              backstop_output_t callback, void* env) {
  return succeeds([&] {
    required(callback, "callback");
    output_at(options, stream) = [callback, env](std::string_view bytes) {
      callback(env, bytes.data(), bytes.size());
    };
  });
}

}  // extern "C"

}  // namespace backstop::c
