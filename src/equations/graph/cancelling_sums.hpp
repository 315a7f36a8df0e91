#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "expander.hpp"

namespace dynasweep::equations {

/// Finds the terms of sums whose poles cancel, as those of `1/tanh(u) - 1/u` do.
class CancellingSums {
 public:
  CancellingSums(Graph& graph, std::span<const NodeId> roots);

  /// A term of a sum, or several with the series of their total.
  struct Part {
    NodeId node;
    std::optional<NearZero> series;
  };
  /// What the sum adds up. Empty if no poles cancel, or if it is only the beginning of a longer sum.
  std::vector<Part> parts_of(NodeId sum);

 private:
  struct Term {
    NodeId node;
    bool is_subtracted;
    bool is_taken = false;
  };
  struct Partner {
    std::size_t index;
    Laurent series;
  };

  std::vector<Term> terms_of(NodeId sum) const;
  NodeId with_sign(const Term& term);
  std::vector<Partner> partners_of(std::span<Term> terms, std::size_t index, const Expanded& own,
                                   Expander& expander);
  std::optional<Part> take_group(std::span<Term> terms, std::size_t index, Expander& expander);

  Graph& graph_;
  /// For each node: whether a division or a power lies within it, and whether it is a sum that only one
  /// other sum uses.
  std::vector<bool> may_have_pole_, is_partial_sum_;
  /// The sums that have been given parts. Later sums take them whole.
  std::set<NodeId> regrouped_;
};

/// The series of a sum whose terms are all functions of one argument, as those of `u - sin(u)` are.
std::optional<NearZero> series_of_sum(Graph& graph, NodeId sum);

}  // namespace dynasweep::equations
