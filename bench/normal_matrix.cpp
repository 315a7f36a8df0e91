// J'J of a network over the paper's training examples: from its structure, and as Eigen's symmetric product
// of the dense Jacobian. The dense side is not charged for forming the Jacobian.

#include "dynasweep/nets/normal_matrix.hpp"

#include <Eigen/Core>
#include <fmt/format.h>

#include "dynasweep/dynamics/sampling.hpp"
#include "dynasweep/dynamics/systems.hpp"
#include "dynasweep/nets/ffnn_training.hpp"
#include "timing.hpp"

namespace {

using namespace dynasweep;

Series paper_orbit() {
  const auto dynamo = builtin_system("dynamo");
  const Numbers parameters = dynamo->default_parameters();
  return sample_orbit(*dynamo, {parameters, dynamo->info().initial}, even_times(3000, 17'273),
                      {.t_end = 3000})
      .series;
}

/// J', with a column for each output of each example.
Eigen::MatrixXd dense_jacobian(const Ffnn& network, const Dataset& data) {
  const Architecture& architecture = network.architecture;
  const Examples& examples = data.split().training;
  Eigen::MatrixXd jacobian(architecture.weight_count(), examples.count * data.variables());
  double* element = jacobian.data();
  std::vector<Strip> values(architecture.rows());
  for (std::size_t strip = 0; strip < examples.strips(); ++strip) {
    data.load_inputs(examples, strip, values.data());
    network.evaluate(values.data());
    for (std::size_t output = 0; output < data.variables(); ++output) {
      std::vector<Strip> signals(architecture.rows());
      signals[architecture.output().output_row() + output] = Strip::filled(1);
      architecture.back_propagate(network.weights, values.data(), signals.data());
      for (std::size_t lane = 0; lane < std::min(Strip::width, examples.count - strip * Strip::width);
           ++lane) {
        for (const Layer& layer : architecture.layers()) {
          for (std::size_t weight = 0; weight < layer.units * layer.inputs; ++weight) {
            *element++ = signals[layer.output_row() + weight / layer.inputs].lanes()[lane] *
                         values[layer.input_row + weight % layer.inputs].lanes()[lane];
          }
        }
      }
    }
  }
  return jacobian;
}

}  // namespace

int main() {
  const Series orbit = paper_orbit();
  const Dataset data(orbit, {}, Target::next_state, InputScaling::standard);
  fmt::print("{:14}{:>15}{:>10}{:>8}{:>12}\n", "architecture", "structured ms", "Eigen ms", "ratio",
             "difference");
  for (const std::vector<std::size_t>& hidden : {std::vector<std::size_t>{16}, {24, 12}, {32, 16}}) {
    const Architecture architecture(4, hidden, 4, Activation::tanh);
    Random random({});
    const Ffnn network(architecture, initial_weights(architecture, Initialisation::nguyen_widrow, random));
    const std::size_t size = architecture.weight_count();

    Eigen::MatrixXd structured(size, size);
    NormalMatrix normal(architecture);
    const double ours = bench::best_time(5, [&] {
      normal.compute(network.weights, data, data.split().training, {structured.data(), size * size});
    });
    const Eigen::MatrixXd jacobian = dense_jacobian(network, data);
    Eigen::MatrixXd dense(size, size);
    const double eigen =
        bench::best_time(3, [&] { dense.setZero().selfadjointView<Eigen::Lower>().rankUpdate(jacobian); });
    structured.triangularView<Eigen::StrictlyUpper>().setZero();
    fmt::print("{:14}{:15.2f}{:10.1f}{:8.1f}{:12.1e}\n", architecture.name(), 1e3 * ours, 1e3 * eigen,
               eigen / ours, (structured - dense).norm() / dense.norm());
  }
}
