// Sweeps of stiff problems on one core: a whole `dynasweep run`, archive included, beside CVODE.
// Usage: stiff_sweeps BUILD_DIR
//
// The first rate constant goes from half to twice its value. CVODE uses BDF, a dense solver and the exact
// Jacobian, keeps its memory between orbits, writes nothing, and is timed on an even subset. It gets the
// tightest tolerance, in steps of a quarter of a decade, at which its error is still no smaller than ours. An
// error is the median over the subset of the largest relative error of the last state, against CVODE at
// 1e-14.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <vector>

#include <cvode/cvode.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <unistd.h>

#include "stiff_problems.hpp"
#include "timing.hpp"

namespace {

using namespace dynasweep::bench;
using States = std::vector<std::vector<double>>;

constexpr std::size_t subset = 17;

double factor_of(std::size_t index) { return 0.5 + 1.5 * static_cast<double>(index) / (subset - 1); }

template <class Problem>
class Cvode {
 public:
  Cvode() {
    SUNContext_Create({}, &context_);
    state_ = N_VNew_Serial(size, context_);
    N_VConst(0, state_);
    matrix_ = SUNDenseMatrix(size, size, context_);
    solver_ = SUNLinSol_Dense(state_, matrix_, context_);
    memory_ = CVodeCreate(CV_BDF, context_);
    CVodeInit(memory_, slopes, 0, state_);
    CVodeSetUserData(memory_, &factor_);
    CVodeSetLinearSolver(memory_, solver_, matrix_);
    CVodeSetJacFn(memory_, jacobian);
    CVodeSetMaxNumSteps(memory_, -1);
  }
  Cvode(const Cvode&) = delete;
  Cvode& operator=(const Cvode&) = delete;
  ~Cvode() {
    CVodeFree(&memory_);
    SUNLinSolFree(solver_);
    SUNMatDestroy(matrix_);
    N_VDestroy(state_);
    SUNContext_Free(&context_);
  }

  States ends(double tolerance) {
    // The smallest species that the others feel are about this large.
    constexpr double smallest = 1e-6;
    States found;
    double* state = N_VGetArrayPointer(state_);
    for (std::size_t index = 0; index < subset; ++index) {
      factor_ = factor_of(index);
      std::ranges::copy(Problem::start, state);
      CVodeReInit(memory_, 0, state_);
      CVodeSStolerances(memory_, tolerance, smallest * tolerance);
      double reached = 0;
      if (CVode(memory_, Problem::t_end, state_, &reached, CV_NORMAL) < 0)
        throw std::runtime_error("CVODE failed");
      found.emplace_back(state, state + size);
    }
    return found;
  }

 private:
  static constexpr sunindextype size = Problem::start.size();

  /// Calls `add(species, amount)` for the changes of reaction `index`, at a rate without its reactant
  /// `left_out`.
  template <class Add>
  static void react(std::size_t index, const double* x, double factor, std::size_t left_out, Add add) {
    const Reaction& reaction = Problem::reactions[index];
    double rate = index == 0 ? factor * reaction.constant : reaction.constant;
    for (std::size_t k = 0; k < 2; ++k) {
      if (k != left_out && reaction.reactants[k] > 0) rate *= x[reaction.reactants[k] - 1];
    }
#pragma GCC unroll 8
    for (const Change& change : reaction.changes) {
      if (change.species > 0) add(change.species - 1, change.amount * rate);
    }
  }

  // Unrolled, these become the code that one would write by hand.
  [[gnu::flatten]] static int slopes(double /*t*/, N_Vector state, N_Vector result, void* factor) {
    const double* x = N_VGetArrayPointer(state);
    std::array<double, size> sums{};
#pragma GCC unroll 32
    for (std::size_t r = 0; r < Problem::reactions.size(); ++r)
      react(r, x, *static_cast<double*>(factor), 2, [&](std::size_t i, double amount) { sums[i] += amount; });
    std::ranges::copy(sums, N_VGetArrayPointer(result));
    return 0;
  }

  [[gnu::flatten]] static int jacobian(double /*t*/, N_Vector state, N_Vector /*slopes*/, SUNMatrix matrix,
                                       void* factor, N_Vector /*work*/, N_Vector /*work*/,
                                       N_Vector /*work*/) {
    const double* x = N_VGetArrayPointer(state);
    double* entries = SUNDenseMatrix_Data(matrix);
#pragma GCC unroll 32
    for (std::size_t r = 0; r < Problem::reactions.size(); ++r) {
      for (std::size_t k = 0; k < 2; ++k) {
        const std::size_t column = Problem::reactions[r].reactants[k];
        if (column == 0) continue;
        react(r, x, *static_cast<double*>(factor), k,
              [&](std::size_t i, double amount) { entries[(column - 1) * size + i] += amount; });
      }
    }
    return 0;
  }

  double factor_ = 1;
  SUNContext context_ = nullptr;
  N_Vector state_;
  SUNMatrix matrix_;
  SUNLinearSolver solver_;
  void* memory_;
};

template <class Problem>
std::string study_of(std::size_t orbits, double tolerance) {
  std::string text = "system:\n  parameters: {f: 1}\n  let:\n";
  std::vector<std::string> sums(Problem::start.size(), "0");
  for (std::size_t r = 0; r < Problem::reactions.size(); ++r) {
    const Reaction& reaction = Problem::reactions[r];
    text += fmt::format("    r{}: {}{}", r, r == 0 ? "f*" : "", reaction.constant);
    for (const std::size_t species : reaction.reactants)
      text += species > 0 ? fmt::format("*y{}", species) : "";
    text += "\n";
    for (const Change& change : reaction.changes) {
      if (change.species > 0) sums[change.species - 1] += fmt::format(" {:+}*r{}", change.amount, r);
    }
  }
  text += "  equations:\n";
  for (std::size_t i = 0; i < sums.size(); ++i) text += fmt::format("    y{}: {}\n", i + 1, sums[i]);
  return text + fmt::format(
                    "parameters: {{f: {{from: 0.5, to: 2, count: {}}}}}\ninitial: [{}]\n"
                    "jobs: [{{kind: orbit, t_end: {}, tolerance: {}, keep: []}}]\n",
                    orbits, fmt::join(Problem::start, ", "), Problem::t_end, tolerance);
}

void shell(const std::string& command) {
  if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
}

struct Sweep {
  double seconds_each;
  States ends;
};

/// In the current folder.
template <class Problem>
Sweep run_dynasweep(const std::filesystem::path& program, std::size_t stride, double tolerance) {
  const std::size_t orbits = stride * (subset - 1) + 1;
  std::ofstream("sweep.yaml") << study_of<Problem>(orbits, tolerance);
  const double seconds = best_time(2, [&] {
    std::filesystem::remove("sweep.h5");
    shell(fmt::format("'{}' run sweep.yaml -o sweep.h5 >/dev/null 2>&1", program.string()));
  });
  std::vector<std::string> columns;
  for (std::size_t i = 1; i <= Problem::start.size(); ++i) columns.push_back(fmt::format("y{}_end", i));
  shell(fmt::format("'{}' export sweep.h5 --columns status,{} | tail -n +2 | tr , ' ' >ends.txt",
                    program.string(), fmt::join(columns, ",")));
  Sweep sweep{seconds / static_cast<double>(orbits)};
  std::ifstream file("ends.txt");
  std::vector<double> end(columns.size());
  for (std::size_t orbit = 0; orbit < orbits; ++orbit) {
    std::string task, status;
    file >> task >> status;
    if (status != "ok") throw std::runtime_error("an orbit ended as " + status);
    for (double& value : end) file >> value;
    if (orbit % stride == 0) sweep.ends.push_back(end);
  }
  if (!file) throw std::runtime_error("the export lacks some ends");
  return sweep;
}

double median_error(const States& ends, const States& exact) {
  std::vector<double> errors(subset);
  for (std::size_t k = 0; k < subset; ++k) {
    for (std::size_t i = 0; i < ends[k].size(); ++i)
      errors[k] = std::max(errors[k], std::abs(ends[k][i] / exact[k][i] - 1));
  }
  std::ranges::sort(errors);
  return errors[subset / 2];
}

template <class Problem>
void compare(const std::filesystem::path& program, std::size_t stride) {
  Cvode<Problem> peer;
  const States exact = peer.ends(1e-14);
  for (const auto& [tolerance, scale] : {std::pair(1e-5, 8U), std::pair(1e-8, 3U), std::pair(1e-11, 1U)}) {
    const Sweep ours = run_dynasweep<Problem>(program, stride * scale, tolerance);
    const double our_error = median_error(ours.ends, exact);
    double theirs = 1e-3;
    for (const double step = std::pow(10, -0.25); theirs > 1e-13; theirs *= step) {
      if (median_error(peer.ends(theirs * step), exact) < our_error) break;
    }
    const double seconds = best_time(3, [&] { peer.ends(theirs); }) / subset;
    fmt::print("{:8}{:10.0e}{:10.1f}{:10.1e}{:12.1e}{:10.0f}{:10.1e}{:8.1f}\n", Problem::name, tolerance,
               1e6 * ours.seconds_each, our_error, theirs, 1e6 * seconds,
               median_error(peer.ends(theirs), exact), seconds / ours.seconds_each);
  }
}

}  // namespace

int main(int argc, char** argv) {
  namespace fs = std::filesystem;
  const fs::path program = fs::absolute(argc > 1 ? argv[1] : "build") / "dynasweep";
  const fs::path folder = fs::temp_directory_path() / fmt::format("stiff-sweeps-{}", getpid());
  fs::create_directory(folder);
  fs::current_path(folder);
  fmt::print("{:8}{:>10}{:>10}{:>10}{:>12}{:>10}{:>10}{:>8}\n", "problem", "tolerance", "us/orbit", "error",
             "CVODE's", "us/orbit", "error", "ratio");
  compare<Robertson>(program, 1000);
  compare<Hires>(program, 300);
  compare<Pollution>(program, 100);
  fs::remove_all(folder);
}
