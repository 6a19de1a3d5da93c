#include "tests/wasi/guest.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include "tests/api/fixture.h"

namespace backstop::test {
namespace {

// i is an i32, j an i64, and p a pointer or a size.
const std::map<std::string_view, std::string_view> parameters_of = {
    {"args_get", "pp"},
    {"args_sizes_get", "pp"},
    {"clock_res_get", "ip"},
    {"clock_time_get", "ijp"},
    {"environ_get", "pp"},
    {"environ_sizes_get", "pp"},
    {"fd_advise", "ijji"},
    {"fd_allocate", "ijj"},
    {"fd_close", "i"},
    {"fd_datasync", "i"},
    {"fd_fdstat_get", "ip"},
    {"fd_fdstat_set_flags", "ii"},
    {"fd_fdstat_set_rights", "ijj"},
    {"fd_filestat_get", "ip"},
    {"fd_filestat_set_size", "ij"},
    {"fd_filestat_set_times", "ijji"},
    {"fd_pread", "ippjp"},
    {"fd_prestat_dir_name", "ipp"},
    {"fd_prestat_get", "ip"},
    {"fd_pwrite", "ippjp"},
    {"fd_read", "ippp"},
    {"fd_readdir", "ippjp"},
    {"fd_renumber", "ii"},
    {"fd_seek", "ijip"},
    {"fd_sync", "i"},
    {"fd_tell", "ip"},
    {"fd_write", "ippp"},
    {"path_create_directory", "ipp"},
    {"path_filestat_get", "iippp"},
    {"path_filestat_set_times", "iippjji"},
    {"path_link", "iippipp"},
    {"path_open", "iippijjip"},
    {"path_readlink", "ippppp"},
    {"path_remove_directory", "ipp"},
    {"path_rename", "ippipp"},
    {"path_symlink", "ppipp"},
    {"path_unlink_file", "ipp"},
    {"poll_oneoff", "pppp"},
    {"proc_raise", "i"},
    {"random_get", "pp"},
    {"sched_yield", ""},
    {"sock_accept", "iip"},
    {"sock_recv", "ippipp"},
    {"sock_send", "ippip"},
    {"sock_shutdown", "ii"},
};

std::string module_text(bool is_wide, uint64_t pages) {
  std::string imports;
  std::string exports;
  for (const auto& [name, parameters] : parameters_of) {
    std::string types;
    std::string arguments;
    for (size_t index = 0; index < parameters.size(); ++index) {
      const char letter = parameters[index];
      types += letter == 'j' || (letter == 'p' && is_wide) ? " i64" : " i32";
      arguments += fmt::format(" (local.get {})", index);
    }
    const std::string type = fmt::format("(param{}) (result i32)", types);
    imports +=
        fmt::format("(import \"wasi_snapshot_preview1\" \"{0}\" (func ${0} {1}))\n", name, type);
    exports += fmt::format("(func (export \"{0}\") {1} (call ${0}{2}))\n", name, type, arguments);
  }
  return fmt::format("(module {} (memory (export \"memory\") {} {}) {})", imports,
                     is_wide ? "i64" : "", pages, exports);
}

}  // namespace

std::vector<Configuration> configurations() {
  std::vector<Configuration> all;
  for (const Tier tier : available_tiers()) {
    all.push_back({tier, 4});
    if (tier == Tier::interp || tier == Tier::jit) {
      all.push_back({tier, 8});
    }
  }
  return all;
}

std::string configuration_name(const testing::TestParamInfo<Configuration>& info) {
  return fmt::format("{}_wasm{}", tier_name({info.param.tier, info.index}),
                     info.param.pointer_size * 8);
}

void GuestTest::start(WasiOptions options) {
  Linker linker{store};
  wasi = add_wasi(linker, std::move(options));
  const std::string text = module_text(pointer_size == 8, memory_size / page_size);
  instance = linker.instantiate(Module::from_text(engine, text));
  memory = instance->memory();
}

void GuestTest::start_in_box(bool read_only) {
  std::filesystem::create_directory(folder.path("box"));
  start({.directories = {{folder.path("box"), "/box", read_only}}});
}

int GuestTest::call(std::string_view function, const std::vector<Argument>& arguments) {
  const Func func = instance->func(function);
  const FuncType type = func.type();
  std::vector<Value> values;
  const auto add = [&](uint64_t number) {
    const bool is_wide = type.params.at(values.size()) == ValueType::i64;
    values.push_back(is_wide ? Value(number) : Value(static_cast<uint32_t>(number)));
  };
  for (const Argument& argument : arguments) {
    if (const auto* text = std::get_if<std::string>(&argument.value)) {
      add(put(*text));
      add(text->size());
    } else {
      add(std::get<uint64_t>(argument.value));
    }
  }
  return func.call(values).at(0).i32();
}

uint64_t GuestTest::allocate(uint64_t size) {
  return std::exchange(next_free_, next_free_ + size);
}

uint64_t GuestTest::put(std::string_view bytes) {
  const uint64_t address = allocate(bytes.size());
  std::ranges::copy(bytes, memory->bytes(address, bytes.size()).begin());
  return address;
}

uint64_t GuestTest::put_buffers(const std::vector<std::string>& pieces) {
  std::string array;
  for (const std::string& piece : pieces) {
    for (const uint64_t field : {put(piece), uint64_t{piece.size()}}) {
      array.append(reinterpret_cast<const char*>(&field), pointer_size);
    }
  }
  return put(array);
}

std::string GuestTest::text_at(uint64_t address, uint64_t size) const {
  return std::string(memory->string(address, size));
}

uint64_t GuestTest::word_at(uint64_t address) const {
  return pointer_size == 8 ? at<uint64_t>(address) : at<uint32_t>(address);
}

int GuestTest::try_open(const std::string& path, uint64_t oflags, uint64_t rights, uint64_t base) {
  return call("path_open", {base, follow, path, oflags, rights, all_rights, 0, result});
}

uint32_t GuestTest::open(const std::string& path, uint64_t oflags, uint64_t rights) {
  EXPECT_EQ(try_open(path, oflags, rights), error::none) << path;
  return at<uint32_t>(result);
}

std::string GuestTest::read(uint32_t fd, uint64_t size) {
  const uint64_t buffers = put_buffers({std::string(size, '?')});
  EXPECT_EQ(call("fd_read", {fd, buffers, 1, result}), error::none);
  return text_at(word_at(buffers), word_at(result));
}

void GuestTest::write(uint32_t fd, const std::string& text) {
  EXPECT_EQ(call("fd_write", {fd, put_buffers({text}), 1, result}), error::none);
  EXPECT_EQ(word_at(result), text.size());
}

}  // namespace backstop::test
