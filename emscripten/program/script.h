// The script that emcc writes beside a module of the glue form. It is never run, only searched for
// the few facts that the module does not hold.
#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace backstop::emscripten {

// From a name in the module to the name that it had before minification.
using NameMap = std::map<std::string, std::string, std::less<>>;

class Script {
 public:
  Script(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {}

  // Throws InvalidModule if the file cannot be read or is too large to be glue.
  static Script read(const std::string& path);

  const std::string& path() const { return path_; }
  std::string_view text() const { return text_; }

  // Whether the user has named it, and not only its module.
  bool is_entry() const { return is_entry_; }
  void mark_as_entry() { is_entry_ = true; }

  // Takes the module of a -sSINGLE_FILE build out of the text. Throws InvalidModule.
  std::optional<std::vector<uint8_t>> extract_module();
  // The names of the .wasm files that it mentions, without their folders.
  std::vector<std::string> module_names() const;

  // The greatest N in the `buf + N` that follow `marker` within its function, or else 0.
  uint32_t last_offset_after(std::string_view marker) const;
  // The same for the N in `heap[pointer + N >> 2]` after a store of the property `field`, which is
  // all that Closure leaves of these.
  uint32_t last_offset_after_field(std::string_view field) const;
  // The number that it gives a symbol of the linker, such as __heap_base.
  std::optional<uint32_t> address_of(std::string_view symbol) const;

  // Of -sDEFAULT_PTHREAD_STACK_SIZE.
  std::optional<uint32_t> thread_stack_size() const;

  NameMap import_names() const;
  NameMap export_names() const;

  // Whether it ends the program when the heap cannot grow, instead of letting malloc fail.
  bool aborts_without_memory() const;
  // Whether the program was linked with -sNODERAWFS.
  bool uses_host_files() const;

  bool contains(std::string_view part) const;

  // What `search` gives, which is asked only once: each search takes longer than all else that
  // goes into a new guest. `question` must be used with one type only. Thread-safe.
  template <typename Search>
  auto remember(std::string_view question, const Search& search) const {
    const std::scoped_lock lock{answers_->mutex};
    auto known = answers_->by_question.find(question);
    if (known == answers_->by_question.end()) {
      known = answers_->by_question.emplace(question, search()).first;
    }
    return std::any_cast<decltype(search())>(known->second);
  }

 private:
  struct Answers {
    std::recursive_mutex mutex;
    std::map<std::string, std::any, std::less<>> by_question;
  };

  std::optional<uint32_t> search_address_of(std::string_view symbol) const;

  std::string path_;
  std::string text_;
  bool is_entry_ = false;
  std::shared_ptr<Answers> answers_ = std::make_shared<Answers>();
};

}  // namespace backstop::emscripten
