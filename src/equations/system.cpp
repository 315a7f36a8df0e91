#include "dynasweep/equations/system.hpp"

#include <algorithm>

#include "graph/extended_program.hpp"
#include "graph/singularities.hpp"
#include "graph/structure.hpp"
#include "lazy.hpp"
#include "model.hpp"

namespace dynasweep {

using namespace equations;

namespace {

struct AccurateSlopes {
  explicit AccurateSlopes(const Model& model)
      : graph(model.graph), slopes(remove_singularities(graph, model.slopes)) {}

  Graph graph;
  NodeIds slopes;
};

}  // namespace

/// Each is made when it is first needed, as a program holds every built-in system and most runs use one form
/// of one.
struct System::Forms {
  Forms(Model source, Execution execution)
      : model(std::move(source)),
        forward([=, this] { return Flow(model, Switches::held, execution); }),
        backward([=, this] { return Flow(model, Switches::held_backward, execution); }),
        as_written([=, this] { return Flow(model, Switches::as_written, execution); }),
        accurate([this] { return AccurateSlopes(model); }),
        angles([this] { return Angles(model.graph, model.slopes); }) {}

  Model model;
  Lazy<Flow> forward, backward, as_written;
  Lazy<AccurateSlopes> accurate;
  Lazy<Angles> angles;
};

System::System(Model model, Execution execution) : info_(model.info) {
  const std::vector<bool> on_time =
      containing(model.graph, [](const GraphNode& node) { return node.op == Op::time; });
  info_.forced = std::ranges::any_of(model.slopes, [&](NodeId slope) { return on_time[slope]; });
  forms_ = std::make_unique<const Forms>(std::move(model), execution);
}

System::~System() = default;

Numbers System::default_parameters() const {
  Numbers values;
  for (const Parameter& parameter : info().parameters) values.push_back(parameter.fallback);
  return values;
}

const Flow& System::flow(Heading heading) const {
  return heading == Heading::forward ? *forms_->forward : *forms_->backward;
}

const Flow& System::as_written() const { return *forms_->as_written; }

ExtendedSlopes System::extended_slopes(std::span<const double> parameters) const {
  const AccurateSlopes& accurate = *forms_->accurate;
  return ExtendedProgram(accurate.graph, accurate.slopes, forms_->model.graph_parameters(parameters));
}

bool System::has_angles() const { return !forms_->angles->empty(); }

Numbers System::periods(std::span<const double> parameters) const {
  Numbers all = forms_->angles->periods(forms_->model.graph_parameters(parameters));
  all.pop_back();
  return all;
}

double System::forcing_period(std::span<const double> parameters) const {
  return forms_->angles->periods(forms_->model.graph_parameters(parameters)).back();
}

std::string System::singular_term(std::size_t variable, std::span<const double> parameters,
                                  std::span<const double> from, std::span<const double> move) const {
  return equations::singular_term(forms_->model, variable, parameters, from, move);
}

}  // namespace dynasweep
