#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "dynasweep/equations/taylor_code.hpp"
#include "graph/graph.hpp"

namespace dynasweep::equations {

/// The form of a field's equations that has the cheapest Taylor series, and the code that has been made of
/// it. Any thread may use it.
class TaylorForms {
 public:
  explicit TaylorForms(const FieldCode& field) : field_(field) {}

  /// As the methods of `Field`.
  std::optional<double> cost(const TaylorShape& shape);
  const TaylorCode& code(const TaylorShape& shape);

 private:
  struct Form {
    Graph graph;
    NodeIds slopes, tangent_slopes;
  };

  /// Null if the equations are too long.
  const Form* form_for(std::size_t tangents);
  std::optional<Form> cheapest_form(std::size_t tangents) const;

  const FieldCode& field_;
  std::mutex mutex_;
  std::map<std::size_t, std::optional<Form>> forms_;
  std::map<TaylorShape, std::optional<double>> costs_;
  std::map<TaylorShape, TaylorCode> codes_;
};

}  // namespace dynasweep::equations
