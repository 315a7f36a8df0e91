#pragma once

// The standard test systems of the chaos literature.

#include <array>

#include "dynasweep/equations/symbol.hpp"

namespace dynasweep::systems {

struct Lorenz {
  static constexpr std::size_t dimension = 3, parameter_count = 3;

  static SystemInfo info() {
    return {.name = "lorenz",
            .summary = "convection in a fluid layer (Lorenz 1963)",
            .equations = "x' = sigma (y - x)\ny' = x (rho - z) - y\nz' = x y - beta z\n",
            .variables = {"x", "y", "z"},
            .parameters = {{"sigma", 10}, {"rho", 28}, {"beta", 8.0 / 3}},
            .initial = {1, 1, 1},
            .horizons = {.series = 200, .regime = 1000, .solution = 1},
            .escape_radius = 1e6};
  }

  template <class T, class K>
  static std::array<T, 3> rhs(const std::array<T, 3>& state, const std::array<K, 3>& constants, K /*time*/) {
    const auto& [x, y, z] = state;
    const auto& [sigma, rho, beta] = constants;
    return {sigma * (y - x), x * (rho - z) - y, x * y - beta * z};
  }
};

struct Rossler {
  static constexpr std::size_t dimension = 3, parameter_count = 3;

  static SystemInfo info() {
    return {.name = "rossler",
            .summary = "one folded band, reached by period doubling (Rossler 1976)",
            .equations = "x' = -y - z\ny' = x + a y\nz' = b + z (x - c)\n",
            .variables = {"x", "y", "z"},
            .parameters = {{"a", 0.2}, {"b", 0.2}, {"c", 5.7}},
            .initial = {1, 1, 0},
            .horizons = {.series = 1000, .regime = 1e4, .solution = 20},
            .escape_radius = 1e4,
            .events_per_time = 1};
  }

  template <class T, class K>
  static std::array<T, 3> rhs(const std::array<T, 3>& state, const std::array<K, 3>& constants, K /*time*/) {
    const auto& [x, y, z] = state;
    const auto& [a, b, c] = constants;
    return {-y - z, x + a * y, b + z * (x - c)};
  }
};

struct Rikitake {
  static constexpr std::size_t dimension = 3, parameter_count = 2;

  static SystemInfo info() {
    return {.name = "rikitake",
            .summary = "two coupled disk dynamos with field reversals (Rikitake 1958)",
            .equations = "x' = -mu x + y z\ny' = -mu y + x (z - a)\nz' = 1 - x y\n",
            .variables = {"x", "y", "z"},
            .parameters = {{"mu", 1}, {"a", 1}},
            .initial = {1, 0, 0.5},
            .horizons = {.series = 600, .regime = 1e4, .solution = 10},
            .escape_radius = 1e3,
            .events_per_time = 2};
  }

  template <class T, class K>
  static std::array<T, 3> rhs(const std::array<T, 3>& state, const std::array<K, 2>& constants, K /*time*/) {
    const auto& [x, y, z] = state;
    const auto& [mu, a] = constants;
    return {y * z - mu * x, x * (z - a) - mu * y, 1 - x * y};
  }
};

struct Rucklidge {
  static constexpr std::size_t dimension = 3, parameter_count = 2;

  static SystemInfo info() {
    return {.name = "rucklidge",
            .summary = "double convection (Rucklidge 1992)",
            .equations = "x' = -kappa x + lambda y - y z\ny' = x\nz' = -z + y^2\n",
            .variables = {"x", "y", "z"},
            .parameters = {{"kappa", 2}, {"lambda", 6.7}},
            .initial = {1, 0, 4.5},
            .horizons = {.series = 600, .regime = 1e4, .solution = 10},
            .escape_radius = 1e4,
            .events_per_time = 2};
  }

  template <class T, class K>
  static std::array<T, 3> rhs(const std::array<T, 3>& state, const std::array<K, 2>& constants, K /*time*/) {
    const auto& [x, y, z] = state;
    const auto& [kappa, lambda] = constants;
    return {y * (lambda - z) - kappa * x, x, math::square(y) - z};
  }
};

struct Chua {
  static constexpr std::size_t dimension = 3, parameter_count = 4;

  static SystemInfo info() {
    return {.name = "chua",
            .summary = "the double scroll of Chua's circuit",
            .equations =
                "x' = alpha (y - x - h)\ny' = x - y + z\nz' = -beta y\n"
                "h = m1 x + (m0 - m1) (abs(x + 1) - abs(x - 1)) / 2\n",
            .variables = {"x", "y", "z"},
            .parameters = {{"alpha", 15.6}, {"beta", 28}, {"m0", -8.0 / 7}, {"m1", -5.0 / 7}},
            .initial = {0.7, 0, 0},
            .horizons = {.series = 200, .regime = 3000, .solution = 1},
            .escape_radius = 1e3,
            .events_per_time = 4};
  }

  template <class T, class K>
  static std::array<T, 3> rhs(const std::array<T, 3>& state, const std::array<K, 4>& constants, K /*time*/) {
    const auto& [x, y, z] = state;
    const auto& [alpha, beta, m0, m1] = constants;
    const T h = m1 * x + 0.5 * (m0 - m1) * (math::abs(x + 1) - math::abs(x - 1));
    return {alpha * (y - x - h), x - y + z, -beta * y};
  }
};

struct HenonHeiles {
  static constexpr std::size_t dimension = 4, parameter_count = 1;

  static SystemInfo info() {
    return {.name = "henon-heiles",
            .summary = "a star in a galactic potential; Hamiltonian (Henon and Heiles 1964)",
            .equations = "x' = px\ny' = py\npx' = -x - 2 lambda x y\npy' = -y - lambda (x^2 - y^2)\n",
            .variables = {"x", "y", "px", "py"},
            .parameters = {{"lambda", 1}},
            .initial = {0, -0.25, 0.42081, 0},
            .horizons = {.series = 1000, .regime = 2e4, .solution = 20},
            .escape_radius = 100,
            .events_per_time = 1};
  }

  template <class T, class K>
  static std::array<T, 4> rhs(const std::array<T, 4>& state, const std::array<K, 1>& constants, K /*time*/) {
    const auto& [x, y, px, py] = state;
    const auto& [lambda] = constants;
    return {px, py, -x - 2 * lambda * (x * y), lambda * (math::square(y) - math::square(x)) - y};
  }
};

struct Lorenz96 {
  static constexpr std::size_t dimension = 40, parameter_count = 1;

  static SystemInfo info() {
    SystemInfo info{.name = "lorenz96",
                    .summary = "40 sites on a ring of latitude (Lorenz 1996)",
                    .equations = "x[i]' = (x[i+1] - x[i-2]) x[i-1] - x[i] + F, for i = 1 to 40 on a ring\n",
                    .parameters = {{"F", 8}},
                    .initial = Numbers(dimension, 8),
                    .horizons = {.series = 200, .regime = 1000, .solution = 1},
                    .escape_radius = 1e4};
    for (std::size_t site = 1; site <= dimension; ++site)
      info.variables.push_back("x" + std::to_string(site));
    info.initial[0] = 8.01;  // Equal values would stay equal.
    return info;
  }

  template <class T, class K>
  static std::array<T, 40> rhs(const std::array<T, 40>& x, const std::array<K, 1>& constants, K /*time*/) {
    std::array<T, 40> slope;
    for (std::size_t i = 0, left = 39, far_left = 38; i < 40; far_left = left, left = i++) {
      slope[i] = (x[i == 39 ? 0 : i + 1] - x[far_left]) * x[left] - x[i] + constants[0];
    }
    return slope;
  }
};

struct Duffing {
  static constexpr std::size_t dimension = 2, parameter_count = 5;

  static SystemInfo info() {
    return {.name = "duffing",
            .summary = "a forced, damped oscillator in a double well",
            .equations = "x' = v\nv' = -delta v - alpha x - beta x^3 + gamma cos(omega t)\n",
            .variables = {"x", "v"},
            .parameters = {{"delta", 0.3}, {"alpha", -1}, {"beta", 1}, {"gamma", 0.5}, {"omega", 1.2}},
            .initial = {1, 0},
            .horizons = {.series = 1000, .regime = 5000, .solution = 20},
            .escape_radius = 1e3,
            .events_per_time = 2};
  }

  template <class T, class K>
  static std::array<T, 2> rhs(const std::array<T, 2>& state, const std::array<K, 5>& constants, K time) {
    const auto& [x, v] = state;
    const auto& [delta, alpha, beta, gamma, omega] = constants;
    return {v, gamma * math::cos(omega * time) - delta * v - x * (alpha + beta * math::square(x))};
  }
};

}  // namespace dynasweep::systems
