#include "equilibrium.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Eigenvalues>

#include "spectrum.hpp"

namespace dynasweep::chaos {
namespace {

/// Rescales the variables until each row is about as large as its column (Osborne 1960), which takes their
/// units out of the rounding.
void balance(Eigen::MatrixXd& matrix) {
  constexpr int sweeps = 8;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
      double row = 0, column = 0;
      for (Eigen::Index j = 0; j < matrix.rows(); ++j) {
        row += j == i ? 0 : std::abs(matrix(i, j));
        column += j == i ? 0 : std::abs(matrix(j, i));
      }
      // A variable that only drives, or is only driven, has its own eigenvalue whatever its couplings are.
      const bool is_one_way = row == 0 || column == 0;
      const double factor = std::sqrt(row) / std::sqrt(column);
      for (Eigen::Index j = 0; j < matrix.rows(); ++j) {
        if (j == i) continue;
        matrix(i, j) = is_one_way ? 0 : matrix(i, j) / factor;
        matrix(j, i) = is_one_way ? 0 : matrix(j, i) * factor;
      }
    }
  }
}

}  // namespace

std::vector<Exponent> exponents_at_rest(const Lanes& lanes, std::size_t lane) {
  const auto sliding = static_cast<std::size_t>(lanes.sliding.get(lane));
  const equations::Field& field = sliding > 0 ? lanes.flow.sliding_field() : lanes.flow.field();
  if (!field.has_jacobian()) return {};
  const std::span<const equations::MatrixPlace> places = field.jacobian_places();
  LaneTable entries(1, places.size());
  field.jacobian(lanes.input(lane / pack_width), entries[0]);
  const auto size = static_cast<Eigen::Index>(lanes.dimension);
  Eigen::MatrixXd jacobian = Eigen::MatrixXd::Zero(size, size);
  for (std::size_t k = 0; k < places.size(); ++k) {
    if (places[k].column < size)
      jacobian(places[k].row, places[k].column) = entries.get(lane % pack_width, k);
  }
  balance(jacobian);
  const Eigen::EigenSolver<Eigen::MatrixXd> solver(jacobian, false);
  if (solver.info() != Eigen::Success) return {};

  // The orbit is within about this share of its range from the point itself.
  constexpr double nearness = 1e-7, rounding = 1e-14;
  const double largest = jacobian.cwiseAbs().maxCoeff();
  std::vector<Exponent> spectrum;
  for (const std::complex<double>& value : solver.eigenvalues())
    spectrum.push_back({value.real(), nearness * std::abs(value) + rounding * largest});
  // Across each surface the sliding field is neutral. Those go last.
  std::ranges::sort(spectrum, std::greater(),
                    [](const Exponent& exponent) { return std::abs(exponent.value); });
  complete_spectrum(spectrum, lanes.dimension, sliding);
  return spectrum;
}

}  // namespace dynasweep::chaos
