#include "nets/ffnn/kronecker.hpp"

#include <algorithm>

#include <Eigen/Eigenvalues>

namespace dynasweep::nets {
namespace {

struct Spectrum {
  std::vector<double> values;
  /// One after another.
  std::vector<double> vectors;
};

Spectrum spectrum_of(std::size_t size, std::span<const double> symmetric) {
  // Eigen blocks its products by the cache sizes, and the order of a sum sets its last bits.
  [[maybe_unused]] static const bool pinned = (Eigen::setCpuCacheSizes(32 << 10, 512 << 10, 4 << 20), true);
  Eigen::MatrixXd matrix(size, size);
  std::copy(symmetric.begin(), symmetric.end(), matrix.data());
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
  const double* values = solver.eigenvalues().data();
  const double* vectors = solver.eigenvectors().data();
  Spectrum spectrum{{values, values + size}, {vectors, vectors + size * size}};
  for (double& value : spectrum.values) value = std::max(value, 0.0);
  return spectrum;
}

}  // namespace

KroneckerProduct::KroneckerProduct(std::size_t units, std::span<const double> signal_moments,
                                   std::size_t inputs, std::span<const double> input_moments)
    : units_(units),
      inputs_(inputs),
      input_basis_(optim::strips_for(inputs) * inputs),
      input_values_(optim::strips_for(inputs)),
      outer_(optim::strips_for(inputs) * units),
      inner_(units) {
  Spectrum of_signals = spectrum_of(units, signal_moments);
  unit_values_ = std::move(of_signals.values);
  unit_basis_ = std::move(of_signals.vectors);
  const Spectrum of_inputs = spectrum_of(inputs, input_moments);
  for (std::size_t vector = 0; vector < inputs; ++vector) {
    const std::size_t strip = vector / optim::Strip::width;
    const std::size_t lane = vector % optim::Strip::width;
    input_values_[strip].lanes()[lane] = of_inputs.values[vector];
    for (std::size_t input = 0; input < inputs; ++input) {
      input_basis_[strip * inputs + input].lanes()[lane] = of_inputs.vectors[vector * inputs + input];
    }
  }
}

void KroneckerProduct::add_solution(const double* b, std::size_t stride, double damping, double* result) {
  for (std::size_t strip = 0; strip < input_values_.size(); ++strip) {
    optim::Strip* outer = &outer_[strip * units_];
    optim::multiply({b, units_, inputs_, stride, 1}, &input_basis_[strip * inputs_], optim::Update::assign,
                    outer);
    optim::multiply({unit_basis_.data(), units_, units_, units_, 1}, outer, optim::Update::assign,
                    inner_.data());
    for (std::size_t unit = 0; unit < units_; ++unit) {
      inner_[unit] = inner_[unit] *
                     (input_values_[strip] * unit_values_[unit] + damping).map([](Pack x) { return 1 / x; });
    }
    optim::multiply({unit_basis_.data(), units_, units_, 1, units_}, inner_.data(), optim::Update::assign,
                    outer);
  }
  optim::add_dot_products({outer_.data(), units_, units_}, {input_basis_.data(), inputs_, inputs_},
                          input_values_.size(), result, stride);
}

}  // namespace dynasweep::nets
