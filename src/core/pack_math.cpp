// Each loop here becomes one call into the C library's vector mathematics (glibc's libmvec), for the
// functions that the installed version has. SLEEF measured slower on exp, sin and pow.

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep::math {
namespace {

template <class Function, class... Packs>
[[gnu::always_inline]] inline Pack in_each_lane(Function function, Packs... arguments) {
  Pack result;
#pragma omp simd simdlen(pack_width)
  for (std::size_t lane = 0; lane < pack_width; ++lane) result[lane] = function(arguments[lane]...);
  return result;
}

}  // namespace

// clang-format off
Pack sin(Pack x) noexcept { return in_each_lane([](double v) { return std::sin(v); }, x); }
Pack cos(Pack x) noexcept { return in_each_lane([](double v) { return std::cos(v); }, x); }
Pack tan(Pack x) noexcept { return in_each_lane([](double v) { return std::tan(v); }, x); }
Pack asin(Pack x) noexcept { return in_each_lane([](double v) { return std::asin(v); }, x); }
Pack acos(Pack x) noexcept { return in_each_lane([](double v) { return std::acos(v); }, x); }
Pack atan(Pack x) noexcept { return in_each_lane([](double v) { return std::atan(v); }, x); }
Pack sinh(Pack x) noexcept { return in_each_lane([](double v) { return std::sinh(v); }, x); }
Pack cosh(Pack x) noexcept { return in_each_lane([](double v) { return std::cosh(v); }, x); }
Pack tanh(Pack x) noexcept { return in_each_lane([](double v) { return std::tanh(v); }, x); }
Pack exp(Pack x) noexcept { return in_each_lane([](double v) { return std::exp(v); }, x); }
Pack log(Pack x) noexcept { return in_each_lane([](double v) { return std::log(v); }, x); }
// clang-format on

Pack pow(Pack base, Pack exponent) noexcept {
  return in_each_lane([](double b, double e) { return std::pow(b, e); }, base, exponent);
}

}  // namespace dynasweep::math
