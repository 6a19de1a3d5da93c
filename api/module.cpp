#include <backstop/module.h>

#include <chrono>
#include <utility>

#include "api/access.h"
#include "api/engine_state.h"
#include "api/internal.h"
#include "api/module_file.h"
#include "api/module_state.h"
#include "api/text/text_format.h"
#include "debug/module_sources.h"
#include "runtime/module/module_error.h"
#include "tiering/cache/validation.h"

namespace backstop {
namespace {

using detail::Access;

// Throws rt::ModuleError.
Module decode(const Engine& engine, std::vector<uint8_t> binary, const std::string& path) {
  const auto start = std::chrono::steady_clock::now();
  const auto owner = std::make_shared<const std::vector<uint8_t>>(std::move(binary));
  detail::EngineState& totals = *Access::state(engine);
  rt::Module module = tiering::decode_module(totals.tiers->options.cache, *owner, owner);
  module.source = debug::source_info_of(module, path);
  auto state = std::make_shared<detail::ModuleState>(engine, std::move(module), path);
  const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;

  totals.modules_loaded += 1;
  totals.module_bytes += owner->size();
  totals.load_nanoseconds += elapsed.count();
  return Access::make<Module>(std::move(state));
}

Module load_binary(const Engine& engine, std::vector<uint8_t> binary, const std::string& path) {
  try {
    return decode(engine, std::move(binary), path);
  } catch (const rt::ModuleError& error) {
    throw InvalidModule{printable(error.what())};
  }
}

Module load_text(const Engine& engine, std::string_view text, const std::string& path) {
  try {
    return decode(engine, detail::assemble(text), path);
  } catch (const rt::ModuleError& error) {
    const bool is_invalid = error.kind() == rt::ModuleError::Kind::invalid;
    const auto located = is_invalid ? detail::locate_invalid_text(text) : std::nullopt;
    throw InvalidModule{located.value_or(printable(error.what()))};
  }
}

}  // namespace

Module Module::load(const Engine& engine, const std::string& path) {
  try {
    std::vector<uint8_t> contents = detail::read_module_file(path);
    if (detail::looks_like_text_format(detail::as_text(contents))) {
      return load_text(engine, detail::as_text(contents), path);
    }
    return load_binary(engine, std::move(contents), path);
  } catch (const InvalidModule& error) {
    throw InvalidModule{printable(path) + ": " + error.what()};
  }
}

Module Module::from_bytes(const Engine& engine, std::span<const uint8_t> bytes) {
  return load_binary(engine, {bytes.begin(), bytes.end()}, "");
}

Module Module::from_bytes(const Engine& engine, std::vector<uint8_t>&& bytes) {
  return load_binary(engine, std::move(bytes), "");
}

Module Module::from_text(const Engine& engine, std::string_view text) {
  return load_text(engine, text, "");
}

const std::string& Module::path() const noexcept {
  return state_->path();
}

const std::vector<Import>& Module::imports() const noexcept {
  return state_->imports();
}

const std::vector<Export>& Module::exports() const noexcept {
  return state_->exports();
}

std::optional<std::span<const uint8_t>> Module::custom_section(std::string_view name) const {
  for (const rt::CustomSection& section : state_->module().custom_sections) {
    if (section.name == name) {
      return section.bytes;
    }
  }
  return std::nullopt;
}

const rt::Module& internal::runtime_of(const Module& module) {
  return Access::state(module)->module();
}

const std::any& internal::note_on(const Module& module, const std::function<std::any()>& find) {
  return Access::state(module)->note(find);
}

const std::any& internal::fact_about(const Module& module, std::type_index type,
                                     const std::function<std::any()>& find) {
  return Access::state(module)->fact(type, find);
}

Module internal::derive(const Module& module, const std::string& key,
                        const Derivation& derivation) {
  auto state = Access::state(module)->derived(key, derivation);
  return state ? Access::make<Module>(std::move(state)) : module;
}

}  // namespace backstop
