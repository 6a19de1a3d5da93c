#include "api/text/text_format.h"

#include <backstop/backtrace.h>
#include <backstop/error.h>
#include <backstop/thread.h>
#include <fmt/format.h>
#include <wabt/binary-writer.h>
#include <wabt/expr-visitor.h>
#include <wabt/ir.h>
#include <wabt/stream.h>
#include <wabt/validator.h>
#include <wabt/wast-lexer.h>
#include <wabt/wast-parser.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "runtime/module/byte_order_mark.h"
#include "runtime/module/limits.h"

namespace backstop::detail {
namespace {

std::unique_ptr<wabt::WastLexer> make_lexer(std::string_view text, wabt::Errors& errors) {
  return wabt::WastLexer::CreateBufferLexer("", text.data(), text.size(), &errors);
}

// Follows parentheses and the blocks that are written without them.
class Nesting {
 public:
  void visit(wabt::TokenType token) {
    using wabt::TokenType;
    if (token == TokenType::Lpar || token == TokenType::LparAnn) {
      open_.push_back(Kind::parenthesis);
    } else if (token == TokenType::Rpar) {
      while (close(Kind::block)) {
      }
      close(Kind::parenthesis);
    } else if (token == TokenType::End || token == TokenType::Delegate) {
      close(Kind::block);
    } else if (opens_block(token)) {
      open_.push_back(Kind::block);
    }
  }

  size_t depth() const { return open_.size(); }

 private:
  enum class Kind : uint8_t { parenthesis, block };

  static bool opens_block(wabt::TokenType token) {
    using wabt::TokenType;
#if BACKSTOP_WABT_HAS_EXNREF
    if (token == TokenType::TryTable) {
      return true;
    }
#endif
    return token == TokenType::Block || token == TokenType::Loop || token == TokenType::If ||
           token == TokenType::Try;
  }

  bool close(Kind kind) {
    if (open_.empty() || open_.back() != kind) {
      return false;
    }
    open_.pop_back();
    return true;
  }

  std::vector<Kind> open_;
};

size_t nesting_depth(std::string_view text) {
  wabt::Errors ignored;
  const auto lexer = make_lexer(text, ignored);
  Nesting nesting;
  size_t deepest = 0;
  for (wabt::TokenType token{}; (token = lexer->GetToken().token_type()) != wabt::TokenType::Eof;) {
    nesting.visit(token);
    deepest = std::max(deepest, nesting.depth());
    if (deepest > rt::limits::block_nesting) {
      throw InvalidModule{
          fmt::format("the text nests deeper than the limit of {}", rt::limits::block_nesting)};
    }
    ignored.clear();
  }
  return deepest;
}

// wabt recurses at each level of nesting, so it works on a thread whose stack is sized to the text.
template <typename Value, typename Work>
Value with_stack_for(std::string_view text, Work work) {
  constexpr size_t base_stack = size_t{1} << 20;
  constexpr size_t stack_per_level = 4096;
  Value result;
  run_with_stack(base_stack + stack_per_level * nesting_depth(text), [&] { result = work(); });
  return result;
}

std::string describe(const wabt::Error& error) {
  constexpr size_t longest_message = 400;
  return fmt::format("line {}, column {}: {}", error.loc.line, error.loc.first_column,
                     printable(error.message.substr(0, longest_message)));
}

// wabt reports what it has not learnt yet as a syntax error, which would mislead.
std::string_view missing_feature(std::string_view text) {
  const auto mentions = [&](std::initializer_list<std::string_view> words) {
    return std::any_of(words.begin(), words.end(),
                       [&](std::string_view word) { return text.find(word) != text.npos; });
  };
  if (mentions({"(component"})) {
    return "\nThe text seems to be a component. Only core modules run.";
  }
  if (mentions({"(struct", "(array", "(rec ", "(sub ", "anyref", "eqref", "i31", "ref.cast",
                "ref.test", "br_on_cast"})) {
    return "\nThe text seems to use GC types, which libwabt cannot parse. Assemble it first, with "
           "binaryen's wasm-as or with wasm-tools.";
  }
  if (BACKSTOP_WABT_HAS_EXNREF == 0 &&
      mentions({"try_table", "throw_ref", "exnref", "return_call_ref", "br_on_n", "(ref null"})) {
    return "\nThe text seems to use try_table, exnref or typed references, which the libwabt of "
           "this build cannot parse. Build with wabt 1.0.40 or later, or assemble it first.";
  }
  return "";
}

std::string_view likely_cause(const wabt::Error& error, std::string_view text) {
  const std::string_view found = std::string_view{error.message}.substr(0, error.message.find(','));
  if (found.find("EOF") != found.npos) {
    return "\nThe text is cut off, or lacks a closing parenthesis.";
  }
  return missing_feature(text);
}

#if BACKSTOP_WABT_HAS_EXNREF
// wabt's parser completes the type of every kind of block but try_table, which it then encodes
// wrongly unless both `(type ...)` and the signature were written.
class TryTableTypeResolver final : public wabt::ExprVisitor::DelegateNop {
 public:
  explicit TryTableTypeResolver(wabt::Module& module) : module_(module) {}

  void run() {
    wabt::ExprVisitor visitor{this};
    for (wabt::Func* function : module_.funcs) {
      static_cast<void>(visitor.VisitFunc(function));
    }
  }

  wabt::Result BeginTryTableExpr(wabt::TryTableExpr* expression) override {
    wabt::BlockDeclaration& block = expression->block.decl;
    if (block.has_func_type) {
      const wabt::FuncType* named = module_.GetFuncType(block.type_var);
      if (named != nullptr && block.GetNumParams() == 0 && block.GetNumResults() == 0) {
        block.sig = named->sig;
      }
    } else if (block.GetNumParams() > 0 || block.GetNumResults() > 1) {
      declare(block.sig);
    }
    return wabt::Result::Ok;
  }

 private:
  void declare(const wabt::FuncSignature& signature) {
    if (module_.GetFuncTypeIndex(signature) == wabt::kInvalidIndex) {
      auto type = std::make_unique<wabt::FuncType>();
      type->sig = signature;
      auto field = std::make_unique<wabt::TypeModuleField>();
      field->type = std::move(type);
      module_.AppendField(std::move(field));
    }
  }

  wabt::Module& module_;
};
#endif

std::unique_ptr<wabt::Module> parse(std::string_view text) {
  wabt::Errors errors;
  const auto lexer = make_lexer(text, errors);
  wabt::WastParseOptions options{text_features()};
  std::unique_ptr<wabt::Module> module;
  const wabt::Result result = wabt::ParseWatModule(lexer.get(), &module, &errors, &options);
  const auto error = std::find_if(errors.begin(), errors.end(), [](const wabt::Error& entry) {
    return entry.error_level == wabt::ErrorLevel::Error;
  });
  if (error != errors.end()) {
    throw InvalidModule{describe(*error) + std::string{likely_cause(*error, text)}};
  }
  if (wabt::Failed(result)) {
    throw InvalidModule{"the text cannot be parsed"};
  }
#if BACKSTOP_WABT_HAS_EXNREF
  TryTableTypeResolver{*module}.run();
#endif
  return module;
}

}  // namespace

// Not EnableAll(): that includes proposals which change the binary format.
wabt::Features text_features() {
  wabt::Features features;
  features.enable_annotations();
  features.enable_exceptions();
  features.enable_extended_const();
  features.enable_function_references();
  features.enable_memory64();
  features.enable_multi_memory();
  features.enable_relaxed_simd();
  features.enable_tail_call();
  features.enable_threads();
#if BACKSTOP_WABT_HAS_WIDE_ARITHMETIC
  features.enable_wide_arithmetic();
#endif
  return features;
}

bool looks_like_text_format(std::string_view text) {
  text = rt::without_byte_order_mark(text);
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.starts_with('(') || text.starts_with(";;");
}

std::vector<uint8_t> assemble(std::string_view text) {
  text = rt::without_byte_order_mark(text);
  return with_stack_for<std::vector<uint8_t>>(text, [text] {
    wabt::WriteBinaryOptions options;
    options.features = text_features();
    options.write_debug_names = true;
    wabt::MemoryStream stream;
    if (wabt::Failed(wabt::WriteBinaryModule(&stream, parse(text).get(), options))) {
      throw InvalidModule{"the text cannot be assembled"};
    }
    return std::move(stream.output_buffer().data);
  });
}

std::optional<std::string> locate_invalid_text(std::string_view text) {
  text = rt::without_byte_order_mark(text);
  return with_stack_for<std::optional<std::string>>(text, [text]() -> std::optional<std::string> {
    wabt::Errors errors;
    const wabt::ValidateOptions options{text_features()};
    if (wabt::Succeeded(wabt::ValidateModule(parse(text).get(), &errors, options)) ||
        errors.empty()) {
      return std::nullopt;
    }
    return describe(errors.front());
  });
}

}  // namespace backstop::detail
