#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/core/pack.hpp"

namespace dynasweep::nets {

/// The Legendre polynomial of this degree at x, then its first `Order` derivatives. T is double or Pack.
template <std::size_t Order, class T>
std::array<T, Order + 1> legendre_derivatives(std::size_t degree, T x) {
  std::array<T, Order + 1> previous{};
  std::array<T, Order + 1> current{};
  current[0] += 1;
  for (std::size_t reached = 0; reached < degree; ++reached) {
    const auto n = static_cast<double>(reached);
    const double inverse = 1 / (n + 1);
    std::array<T, Order + 1> next{};
    next[0] = ((2 * n + 1) * x * current[0] - n * previous[0]) * inverse;
    for (std::size_t order = 1; order <= Order; ++order) {
      next[order] = previous[order] + (2 * n + 1) * current[order - 1];
    }
    previous = current;
    current = next;
  }
  return current;
}

/// Neuron p of a network, counted from 0, gives phi L_p(omega s + beta).
struct Neuron {
  double phi = 0;
  double omega = 0;
  double beta = 0;
};

/// The sum of the neurons at s, then its first `Order` derivatives.
template <std::size_t Order, class T>
std::array<T, Order + 1> network_derivatives(std::span<const Neuron> neurons, T s) {
  std::array<T, Order + 1> sums{};
  // The smallest terms come first.
  for (std::size_t degree = neurons.size(); degree-- > 0;) {
    const Neuron& neuron = neurons[degree];
    const auto terms = legendre_derivatives<Order>(degree, neuron.omega * s + neuron.beta);
    // Eqs. 4 to 7 of the paper leave out the factor omega that each derivative gains.
    double factor = neuron.phi;
    for (std::size_t order = 0; order <= Order; ++order, factor *= neuron.omega) {
      sums[order] += factor * terms[order];
    }
  }
  return sums;
}

/// One variable within a window: offset + scale * network(s), where s runs from 0 to 1.
struct LegendreNetwork {
  double offset = 0;
  double scale = 1;
  std::vector<Neuron> neurons;
};

/// A network for each variable, over one stretch of time.
struct Window {
  double t_start = 0;
  double t_stop = 1;
  std::vector<LegendreNetwork> networks;

  double length() const { return t_stop - t_start; }

  /// A variable at s = (t - t_start) / length, then its first `Order` derivatives with respect to t.
  template <std::size_t Order, class T>
  std::array<T, Order + 1> derivatives(std::size_t variable, T s) const {
    const LegendreNetwork& network = networks[variable];
    auto values = network_derivatives<Order>(network.neurons, s);
    double factor = network.scale;
    for (std::size_t order = 0; order <= Order; ++order, factor /= length()) values[order] *= factor;
    values[0] += network.offset;
    return values;
  }
};

}  // namespace dynasweep::nets
