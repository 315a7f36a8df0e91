#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "code/compiler.hpp"
#include "code/machine.hpp"
#include "dynasweep/equations/flow.hpp"
#include "graph/derivatives.hpp"
#include "lazy.hpp"
#include "taylor_forms.hpp"

namespace dynasweep::equations {

/// One compiled program.
struct Kernel {
  std::unique_ptr<const Machine> machine;
  std::size_t head_cost = 0;
  std::size_t tail_cost = 0;
  std::size_t results = 0;

  std::size_t cost(std::size_t tangents) const { return head_cost + tangents * tail_cost; }
};

/// The programs behind a Field. Those that are compiled later each work on a copy of the graph, so that their
/// bits do not depend on which was needed first.
struct FieldCode {
  /// Compiles what every step needs, adding to the table while that is open. The table must be closed before
  /// anything is evaluated, and outlive this.
  FieldCode(Graph simplified, NodeIds slope_nodes, const NodeIds& watched, ConstantTable& table,
            Execution chosen);

  /// The results are multiplied by the input's scale.
  Kernel build(Graph& target, const NodeIds& values, const NodeIds& derivatives = {},
               bool repeated = false) const;
  Kernel build_unscaled(Graph& target, Results results) const;
  /// `inputs` and `results` are the numbers of values for each pack.
  void run(const Kernel& kernel, const LaneInput& input, std::size_t inputs, std::size_t results,
           Pack* output) const;
  const Kernel& cheapest(std::size_t tangents) const {
    return *cheapest_methods[std::min(tangents, slopes.size() + 1)];
  }

  struct Jacobian {
    Graph graph;
    SparseMatrix matrix;
    Kernel kernel;
  };

  Graph graph;
  NodeIds slopes;
  ConstantTable& constants;
  Execution execution;
  bool expands;
  /// The ways to evaluate the slopes with no tangent, one, and several.
  std::array<std::vector<Kernel>, 3> methods;
  /// By the number of tangents, which has no need to exceed that of the variables.
  std::vector<const Kernel*> cheapest_methods;
  NodeId trace;
  Kernel divergence;
  Kernel watch;
  Lazy<Kernel> rounding;
  Lazy<std::optional<Jacobian>> jacobian;
  Lazy<Kernel> jacobian_change;
  mutable TaylorForms taylor{*this};
};

}  // namespace dynasweep::equations
