#include "taylor_forms.hpp"

#include "field_code.hpp"
#include "graph/factoring.hpp"
#include "graph/taylor_series.hpp"

namespace dynasweep::equations {
namespace {

/// Longer code takes too long to generate, and fits no cache. The first limit also bounds the recursion.
constexpr std::size_t most_operations = 3000, most_nodes = 400'000;

double cost_of(const TaylorSeries& series, std::size_t tangents) {
  return static_cast<double>(series.cost + (std::max<std::size_t>(tangents, 1) - 1) * series.cost_of_tangent);
}

}  // namespace

TaylorCode::TaylorCode(const FieldCode& field, Kernel full, Kernel rough, std::size_t size)
    : field_(field),
      size_(size),
      full_(std::make_unique<const Kernel>(std::move(full))),
      rough_(std::make_unique<const Kernel>(std::move(rough))) {}
TaylorCode::~TaylorCode() = default;

void TaylorCode::expand(const LaneInput& input, TangentOrder order, Pack* coefficients) const {
  field_.run(order == TangentOrder::full ? *full_ : *rough_, input,
             field_.slopes.size() * (1 + input.tangents), size_, coefficients);
}

std::optional<TaylorForms::Form> TaylorForms::cheapest_form(std::size_t tangents) const {
  // The forms rank alike at any order but the lowest.
  constexpr std::size_t order = 8;
  const std::size_t dimension = field_.slopes.size(), tangent_order = order - 2;
  if (field_.methods[0].front().cost(0) > most_operations) return std::nullopt;
  std::optional<Form> best;
  double least_cost = HUGE_VAL;
  const auto consider = [&](const Form& form) {
    Graph scratch = form.graph;
    const std::optional<TaylorSeries> series =
        taylor_series(scratch, form.slopes, form.tangent_slopes, order, tangent_order, most_nodes);
    if (!series || cost_of(*series, tangents) >= least_cost) return;
    least_cost = cost_of(*series, tangents);
    best = form;
  };
  for (const std::optional<Factoring> factoring :
       {std::optional<Factoring>(), {Factoring::constants}, {Factoring::variables}}) {
    Form form{field_.graph, field_.slopes};
    Graph& graph = form.graph;
    if (factoring) form.slopes = factored(graph, form.slopes, *factoring);
    if (tangents == 0) {
      consider(form);
      continue;
    }
    std::vector<NodeIds> ways{
        differentiate(graph, form.slopes, along_tangent(graph, dimension), Guards::none)};
    if (const auto matrix = jacobian_of(graph, form.slopes, 4 * most_operations, Guards::none))
      ways.push_back(times_tangent(graph, *matrix, dimension));
    for (const NodeIds& way : ways) {
      form.tangent_slopes = way;
      consider(form);
    }
  }
  return best;
}

const TaylorForms::Form* TaylorForms::form_for(std::size_t tangents) {
  auto known = forms_.find(tangents);
  if (known == forms_.end()) known = forms_.emplace(tangents, cheapest_form(tangents)).first;
  return known->second ? &*known->second : nullptr;
}

std::optional<double> TaylorForms::cost(const TaylorShape& shape) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = costs_.try_emplace(shape);
  const Form* form = form_for(shape.tangents);
  if (!is_new || form == nullptr) return entry->second;
  Graph graph = form->graph;
  const auto series_with = [&](std::size_t tangent_order) {
    return taylor_series(graph, form->slopes, form->tangent_slopes, shape.order, tangent_order, most_nodes);
  };
  const std::optional<TaylorSeries> full = series_with(shape.order);
  const std::optional<TaylorSeries> rough = full ? series_with(shape.rough_order) : std::nullopt;
  if (rough) entry->second = (cost_of(*full, shape.tangents) + cost_of(*rough, shape.tangents)) / 2;
  return entry->second;
}

const TaylorCode& TaylorForms::code(const TaylorShape& shape) {
  const std::lock_guard lock(mutex_);
  if (const auto known = codes_.find(shape); known != codes_.end()) return known->second;
  const Form& form = *form_for(shape.tangents);
  Graph graph = form.graph;
  const TaylorSeries series =
      taylor_series(graph, form.slopes, form.tangent_slopes, shape.order, shape.order, most_nodes).value();
  Results results{series.state, series.tangent, shape.tangents > 1};
  Kernel full = field_.build_unscaled(graph, results);
  results.wanted_derivatives = shape.rough_order * form.slopes.size();
  Kernel rough = field_.build_unscaled(graph, results);
  const std::size_t size = series.state.size() + shape.tangents * series.tangent.size();
  return codes_.try_emplace(shape, field_, std::move(full), std::move(rough), size).first->second;
}

}  // namespace dynasweep::equations
