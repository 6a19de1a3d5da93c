#include <backstop/result.h>

namespace backstop {

Failure Failure::current() {
  if (!std::current_exception()) {
    throw UsageError{"Failure::current() was called outside a catch block"};
  }
  try {
    throw;
  } catch (const Exception& exception) {
    return exception;
  } catch (const Trap& trap) {
    return trap;
  } catch (const Exit& exit) {
    return exit;
  } catch (...) {
    return Failure{std::current_exception()};
  }
}

std::exception_ptr Failure::error() const noexcept {
  const auto* error = std::get_if<std::exception_ptr>(&cause_);
  return error == nullptr ? nullptr : *error;
}

std::string Failure::message() const {
  try {
    raise();
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "a C++ exception that is not a std::exception";
  }
}

void Failure::raise() const {
  if (exception() != nullptr) {
    throw Exception{*exception()};
  }
  if (trap() != nullptr) {
    throw Trap{*trap()};
  }
  if (exit() != nullptr) {
    throw Exit{*exit()};
  }
  std::rethrow_exception(error());
}

}  // namespace backstop
