#include "dynasweep/nets/lenn/solution.hpp"

#include <algorithm>

namespace dynasweep::nets {
namespace {

enum WeightColumn {
  window_number,
  t_start,
  t_stop,
  variable_number,
  neuron_number,
  phi,
  omega,
  beta,
  offset,
  scale
};

/// The item with this number, counted from 1, which may be the next one.
template <class Item>
Item& numbered(std::vector<Item>& items, double number) {
  const auto index = static_cast<std::size_t>(number) - 1;
  return index == items.size() ? items.emplace_back() : items.at(index);
}

}  // namespace

std::vector<double> LennSolution::states_at(std::span<const double> times) const {
  const std::size_t dimension = windows.front().networks.size();
  std::vector<double> states(times.size() * dimension);
  for (std::size_t first = 0; first < times.size();) {
    const Window& window =
        *std::partition_point(windows.begin(), windows.end() - 1,
                              [&](const Window& earlier) { return earlier.t_stop < times[first]; });
    // The times that follow within the same window share a pack.
    Pack s{};
    std::size_t lanes = 0;
    do {
      s[lanes] = (times[first + lanes] - window.t_start) / window.length();
      ++lanes;
    } while (lanes < pack_width && first + lanes < times.size() && times[first + lanes] > window.t_start &&
             times[first + lanes] <= window.t_stop);
    for (std::size_t variable = 0; variable < dimension; ++variable) {
      const Pack values = window.derivatives<0>(variable, s)[0];
      for (std::size_t lane = 0; lane < lanes; ++lane)
        states[(first + lane) * dimension + variable] = values[lane];
    }
    first += lanes;
  }
  return states;
}

Words lenn_weight_columns() {
  return {"window", "t_start", "t_stop", "variable", "neuron", "phi", "omega", "beta", "offset", "scale"};
}

std::vector<double> weight_rows(std::span<const Window> windows) {
  std::vector<double> rows;
  double window_count = 0;
  for (const Window& window : windows) {
    ++window_count;
    double variable_count = 0;
    for (const LegendreNetwork& network : window.networks) {
      ++variable_count;
      double neuron_count = 0;
      for (const Neuron& neuron : network.neurons) {
        rows.insert(rows.end(), {window_count, window.t_start, window.t_stop, variable_count, ++neuron_count,
                                 neuron.phi, neuron.omega, neuron.beta, network.offset, network.scale});
      }
    }
  }
  return rows;
}

LennSolution solution_from_weights(const Array& weights) {
  LennSolution solution;
  for (std::size_t index = 0; index < weights.rows(); ++index) {
    const auto row = weights.row(index);
    Window& window = numbered(solution.windows, row[window_number]);
    window.t_start = row[t_start];
    window.t_stop = row[t_stop];
    LegendreNetwork& network = numbered(window.networks, row[variable_number]);
    network.offset = row[offset];
    network.scale = row[scale];
    numbered(network.neurons, row[neuron_number]) = {row[phi], row[omega], row[beta]};
  }
  return solution;
}

}  // namespace dynasweep::nets
