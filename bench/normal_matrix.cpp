// J'J of a network over the paper's training examples: from its structure, and as Eigen's symmetric product
// of the dense Jacobian. The dense side is not charged for forming the Jacobian.

#include "nets/ffnn/normal_matrix.hpp"

#include <Eigen/Core>
#include <fmt/format.h>

#include "dynasweep/dynamics/sampling.hpp"
#include "dynasweep/dynamics/systems.hpp"
#include "dynasweep/nets/ffnn/training.hpp"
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
Eigen::MatrixXd dense_jacobian(const nets::Ffnn& network, const nets::Dataset& data) {
  const nets::Architecture& architecture = network.architecture;
  const nets::Examples& examples = data.split().training;
  Eigen::MatrixXd jacobian(architecture.weight_count(), examples.count * data.variables());
  double* element = jacobian.data();
  std::vector<optim::Strip> values(architecture.rows());
  for (std::size_t strip = 0; strip < examples.strips(); ++strip) {
    data.load_inputs(examples, strip, values.data());
    network.evaluate(values.data());
    for (std::size_t output = 0; output < data.variables(); ++output) {
      std::vector<optim::Strip> signals(architecture.rows());
      signals[architecture.output().output_row() + output] = optim::Strip::filled(1);
      architecture.back_propagate(network.weights, values.data(), signals.data());
      for (std::size_t lane = 0;
           lane < std::min(optim::Strip::width, examples.count - strip * optim::Strip::width); ++lane) {
        for (const nets::Layer& layer : architecture.layers()) {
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
  const nets::Dataset data(orbit, {}, nets::Target::next_state, nets::InputScaling::standard);
  fmt::print("{:14}{:>15}{:>10}{:>8}{:>12}\n", "architecture", "structured ms", "Eigen ms", "ratio",
             "difference");
  for (const std::vector<std::size_t>& hidden : {std::vector<std::size_t>{16}, {24, 12}, {32, 16}}) {
    const nets::Architecture architecture(4, hidden, 4, nets::Activation::tanh);
    Random random({});
    const nets::Ffnn network(
        architecture, nets::initial_weights(architecture, nets::Initialisation::nguyen_widrow, random));
    const std::size_t size = architecture.weight_count();

    Eigen::MatrixXd structured(size, size);
    nets::NormalMatrix normal(architecture);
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
