#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "nets/ffnn/kronecker.hpp"
#include "nets/ffnn/step_solver.hpp"
#include "nets/predictor/example_block.hpp"

namespace dynasweep::nets {
namespace {

using Vector = std::vector<double>;

/// The iteration ends when its latest gain is this share of its mean gain (Nash and Sofer, 1990).
constexpr double least_progress = 0.05;
/// The Kronecker factors describe the flattest directions worst, so they get more damping than J'J.
constexpr double extra_damping = 5;
/// A wider layer is preconditioned in pieces, since finding eigenvectors takes cubic time.
constexpr std::size_t widest_piece = 192;

double dot(const Vector& a, const Vector& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

/// sum = own * sum + factor * vector.
void combine(double own, std::span<double> sum, double factor, const Vector& vector) {
  for (std::size_t index = 0; index < sum.size(); ++index)
    sum[index] = own * sum[index] + factor * vector[index];
}

class ConjugateGradientSolver final : public StepSolver {
 public:
  ConjugateGradientSolver(const Architecture& architecture, const Dataset& data, Random& random,
                          const StopFlag& stop)
      : architecture_(architecture),
        data_(data),
        random_(random),
        stop_(stop),
        stride_(architecture.rows() | 1),
        signals_(architecture.rows()),
        velocities_(architecture.rows()) {}

  void linearise(std::span<const double> weights, const Examples& examples) override {
    weights_.assign(weights.begin(), weights.end());
    examples_ = examples;
    values_.resize(examples.strips() * stride_);
    for (std::size_t strip = 0; strip < examples.strips(); ++strip) {
      stop_.throw_if_requested();
      data_.load_inputs(examples, strip, &values_[strip * stride_]);
      architecture_.forward(weights, &values_[strip * stride_]);
    }
    pieces_.clear();
    for (const Layer& layer : architecture_.layers()) {
      for (std::size_t unit = 0; unit < layer.units; unit += widest_piece) {
        for (std::size_t input = 0; input < layer.inputs; input += widest_piece)
          add_piece(layer, unit, input);
      }
    }
  }

  bool damp(double damping) override {
    damping_ = damping;
    return true;
  }

  void solve(std::span<double> b) override {
    Vector residual(b.begin(), b.end());
    std::fill(b.begin(), b.end(), 0);
    Vector direction = preconditioned(residual);
    double alignment = dot(residual, direction);
    double gain = 0;
    for (std::size_t iteration = 1; iteration <= most_solver_iterations && alignment > 0; ++iteration) {
      const Vector product = damped_product(direction);
      const double length = alignment / dot(direction, product);
      combine(1, b, length, direction);
      gain += length * alignment;
      if (static_cast<double>(iteration) * length * alignment < least_progress * gain) break;
      combine(1, residual, -length, product);
      const Vector improved = preconditioned(residual);
      const double before = std::exchange(alignment, dot(residual, improved));
      combine(alignment / before, direction, 1, improved);
    }
  }

 private:
  /// Some units and inputs of one layer.
  struct Piece {
    std::size_t first_weight;
    std::size_t stride;
    KroneckerProduct product;
  };

  const Strip* values(std::size_t strip) const { return &values_[strip * stride_]; }

  /// The weighted sum over the examples of v v', where `fill(strip)` returns the rows of v.
  template <class Fill>
  Vector second_moments(std::size_t size, Fill fill) {
    Vector moments(size * size);
    ExampleBlock block(size);
    const auto weigh = [&](std::size_t strip, Strip* rows) {
      const Strip root = examples_.weights_of(strip).map([](Pack weight) { return math::sqrt(weight); });
      const Strip* vector = fill(strip);
      for (std::size_t row = 0; row < size; ++row) rows[row] = vector[row] * root;
    };
    block.sweep(examples_, stop_, weigh, [&](std::size_t, std::size_t strips) {
      optim::add_dot_products(block.rows(0, size), block.rows(0, size), strips, moments.data(), size);
    });
    return moments;
  }

  void add_piece(const Layer& layer, std::size_t first_unit, std::size_t first_input) {
    const std::size_t units = std::min(widest_piece, layer.units - first_unit);
    const std::size_t inputs = std::min(widest_piece, layer.inputs - first_input);
    Vector input_moments = second_moments(
        inputs, [&](std::size_t strip) { return values(strip) + layer.input_row + first_input; });
    // Both factors are sums over the examples, and their product should be one.
    for (double& moment : input_moments) moment /= static_cast<double>(data_.split().training.count);
    // Random signs at the outputs give the sum over all outputs, on average, in one backward pass.
    const Vector signal_moments = second_moments(units, [&](std::size_t strip) {
      Strip* signals = signals_.strip(0);
      for (std::size_t row = architecture_.output().output_row(); row < architecture_.rows(); ++row) {
        std::generate_n(signals[row].lanes(), Strip::width, [&] { return random_() % 2 == 0 ? 1 : -1; });
      }
      architecture_.back_propagate(weights_, values(strip), signals);
      return signals + layer.output_row() + first_unit;
    });
    pieces_.push_back({layer.first_weight + first_unit * layer.inputs + first_input,
                       layer.inputs,
                       {units, signal_moments, inputs, input_moments}});
  }

  Vector preconditioned(const Vector& vector) {
    Vector result(vector.size());
    for (Piece& piece : pieces_) {
      piece.product.add_solution(&vector[piece.first_weight], piece.stride, extra_damping * damping_,
                                 &result[piece.first_weight]);
    }
    return result;
  }

  Vector damped_product(const Vector& vector) {
    Vector result(vector.size());
    combine(0, result, damping_, vector);
    const std::size_t output_row = architecture_.output().output_row();
    const auto fill = [&](std::size_t strip, Strip* signals) {
      architecture_.push_forward(weights_, vector, values(strip), velocities_.data());
      const Strip weight = examples_.weights_of(strip);
      for (std::size_t row = output_row; row < velocities_.size(); ++row)
        signals[row] = velocities_[row] * weight;
      architecture_.back_propagate(weights_, values(strip), signals);
    };
    signals_.sweep(examples_, stop_, fill, [&](std::size_t first, std::size_t strips) {
      architecture_.add_gradient({values(first), architecture_.rows(), stride_},
                                 signals_.rows(0, architecture_.rows()), strips, result);
    });
    return result;
  }

  const Architecture& architecture_;
  const Dataset& data_;
  Random& random_;
  const StopFlag& stop_;
  std::vector<double> weights_;
  Examples examples_;
  /// The network's values for every strip of the examples, `stride_` rows apart.
  std::size_t stride_;
  std::vector<Strip> values_;
  ExampleBlock signals_;
  std::vector<Strip> velocities_;
  std::vector<Piece> pieces_;
  double damping_ = 0;
};

}  // namespace

std::unique_ptr<StepSolver> conjugate_gradient_solver(const Architecture& architecture, const Dataset& data,
                                                      Random& random, const StopFlag& stop) {
  return std::make_unique<ConjugateGradientSolver>(architecture, data, random, stop);
}

}  // namespace dynasweep::nets
