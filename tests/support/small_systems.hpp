#pragma once

#include "dynasweep/dynamics/compiled_system.hpp"

namespace dynasweep::test {

/// Equations in `N` variables with one parameter, from a lambda `(state, k, t) -> slopes`.
template <std::size_t N, class Slopes>
struct LambdaEquations {
  static constexpr std::size_t dimension = N, parameter_count = 1;
  static SystemInfo info() { return {.name = "test", .variables = Words(N, "x"), .parameters = {{"k"}}}; }
  template <class T, class K>
  static std::array<T, N> rhs(const std::array<T, N>& state, const std::array<K, 1>& constants, K time) {
    return Slopes{}(state, constants[0], time);
  }
};

template <std::size_t N, class Slopes>
std::shared_ptr<const System> system_of(Slopes /*slopes*/) {
  return make_system<LambdaEquations<N, Slopes>>();
}

}  // namespace dynasweep::test
