// The emscripten_math_* imports, which are JavaScript's Math.

#include <array>
#include <bit>
#include <cmath>
#include <random>

#include "emscripten/system/system.h"

namespace backstop::emscripten {
namespace {

using wasi::bind;

template <double (*Function)(double)>
double unary(SystemCall& /*call*/, double x) {
  return Function(x);
}

template <double (*Function)(double, double)>
double binary(SystemCall& /*call*/, double x, double y) {
  return Function(x, y);
}

double sign(double x) {
  return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x);
}

// A half goes up, even below zero.
double round_half_up(double x) {
  constexpr double half = 0.5;
  const double below = std::floor(x);
  return std::copysign(x - below >= half ? below + 1 : below, x);
}

double hypotenuse(SystemCall& call, uint32_t count, wasi::Pointer variadic) {
  wasi::RecordReader reader(call, variadic);
  double length = 0;
  for (uint32_t index = 0; index < count; ++index) {
    length = std::hypot(length, std::bit_cast<double>(reader.next<uint64_t>()));
  }
  return length;
}

template <typename Real>
Real random_fraction(SystemCall& /*call*/) {
  static thread_local std::minstd_rand engine{std::random_device{}()};
  return std::uniform_real_distribution<Real>{}(engine);
}

}  // namespace

std::span<const wasi::Binding> math_calls() {
  static constexpr std::array calls = {
      bind<unary<::acos>>("emscripten_math_acos"),
      bind<unary<::acosh>>("emscripten_math_acosh"),
      bind<unary<::asin>>("emscripten_math_asin"),
      bind<unary<::asinh>>("emscripten_math_asinh"),
      bind<unary<::atan>>("emscripten_math_atan"),
      bind<unary<::atanh>>("emscripten_math_atanh"),
      bind<unary<::cbrt>>("emscripten_math_cbrt"),
      bind<unary<::cos>>("emscripten_math_cos"),
      bind<unary<::cosh>>("emscripten_math_cosh"),
      bind<unary<::exp>>("emscripten_math_exp"),
      bind<unary<::expm1>>("emscripten_math_expm1"),
      bind<unary<::log>>("emscripten_math_log"),
      bind<unary<::log10>>("emscripten_math_log10"),
      bind<unary<::log1p>>("emscripten_math_log1p"),
      bind<unary<::log2>>("emscripten_math_log2"),
      bind<unary<::sin>>("emscripten_math_sin"),
      bind<unary<::sinh>>("emscripten_math_sinh"),
      bind<unary<::sqrt>>("emscripten_math_sqrt"),
      bind<unary<::tan>>("emscripten_math_tan"),
      bind<unary<::tanh>>("emscripten_math_tanh"),
      bind<binary<::atan2>>("emscripten_math_atan2"),
      bind<binary<::fmod>>("emscripten_math_fmod"),
      bind<binary<::pow>>("emscripten_math_pow"),
      bind<unary<round_half_up>>("emscripten_math_round"),
      bind<unary<sign>>("emscripten_math_sign"),
      bind<hypotenuse>("emscripten_math_hypot"),
      bind<random_fraction<double>>("emscripten_math_random"),
      bind<random_fraction<float>>("emscripten_random"),
  };
  return calls;
}

}  // namespace backstop::emscripten
