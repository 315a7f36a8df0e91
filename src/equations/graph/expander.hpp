#pragma once

#include <map>
#include <optional>
#include <vector>

#include "laurent.hpp"
#include "linear_form.hpp"

namespace dynasweep::equations {

/// A product of nodes, each to a whole power.
using Powers = std::map<NodeId, int>;

/// An expression as a series in u, times whatever else it contains.
struct Expanded {
  Powers cofactor;
  Laurent series;
};

/// Within the polynomial's radius of u = 0, an expression equals lead * scale * polynomial(u).
struct NearZero {
  NodeId u;
  /// Made of the factors of u, so that it is not zero beyond the radius.
  NodeId lead;
  NodeId scale;
  Polynomial polynomial;
};

/// Expands short expressions about the zero of one function's argument. That is a product, such as H/a, and
/// one of its factors is replaced throughout: with H = a*u, the term a/H shows as 1/u.
class Expander {
 public:
  /// One for each of the first few functions in the node.
  static std::vector<Expander> for_functions_in(Graph& graph, NodeId id);

  Expanded expand(NodeId id);
  /// Whether it is infinite where a factor of u is zero.
  bool has_pole(const Expanded& expression) const;
  std::optional<NearZero> near_zero(const Expanded& expression) const;

 private:
  /// A factor that is not taken apart. It also stands for its multiples.
  struct Atom {
    NodeId node;
    LinearForm form;
  };

  Expander(Graph& graph, NodeId argument);

  Expanded visit(NodeId id);
  std::optional<Expanded> take_apart(NodeId id, const LinearForm& form);
  std::optional<Expanded> sum_of(LinearForm form);
  Expanded as_atom(NodeId id, const LinearForm& form);
  Powers leading_term(const Expanded& expression) const;
  NodeId build(const Powers& powers) const;

  Graph& graph_;
  std::vector<Atom> atoms_;
  NodeId u_;
  /// u is this number times these factors.
  long double weight_ = 1;
  Powers factors_of_u_;
  /// The factor that is replaced, and what replaces it. Missing until u has been taken apart.
  std::optional<Atom> pivot_;
  Expanded pivot_value_;
  int visits_left_ = 0;
};

}  // namespace dynasweep::equations
