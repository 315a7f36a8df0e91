#include "dynasweep/optim/cholesky.hpp"
#include "nets/ffnn/normal_matrix.hpp"
#include "nets/ffnn/step_solver.hpp"

namespace dynasweep::nets {
namespace {

class CholeskySolver final : public StepSolver {
 public:
  CholeskySolver(const Architecture& architecture, const Dataset& data, const StopFlag& stop)
      : data_(data),
        stop_(stop),
        normal_(architecture),
        size_(architecture.weight_count() * architecture.weight_count()),
        lower_(new double[size_]),
        cholesky_(architecture.weight_count()) {}

  void linearise(std::span<const double> weights, const Examples& examples) override {
    normal_.compute(weights, data_, examples, {lower_.get(), size_}, stop_);
  }
  bool damp(double damping) override { return cholesky_.factorise({lower_.get(), size_}, damping, stop_); }
  void solve(std::span<double> b) override { cholesky_.solve(b); }

 private:
  const Dataset& data_;
  const StopFlag& stop_;
  NormalMatrix normal_;
  std::size_t size_;
  /// Left uninitialised, so that the pages of the upper triangle take no memory.
  std::unique_ptr<double[]> lower_;
  optim::Cholesky cholesky_;
};

}  // namespace

std::unique_ptr<StepSolver> cholesky_solver(const Architecture& architecture, const Dataset& data,
                                            const StopFlag& stop) {
  return std::make_unique<CholeskySolver>(architecture, data, stop);
}

}  // namespace dynasweep::nets
