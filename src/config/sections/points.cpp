// A study's points. Each coordinate, a parameter or an initial value, has exactly one source.

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/limits.hpp"
#include "config/sections/axis.hpp"
#include "config/sections/point_list.hpp"
#include "config/text_file.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/sweep/plan.hpp"

namespace dynasweep::config {
namespace {

enum class Source { none, axis, sample, tie, states, points };

struct Coordinate {
  /// As a key of `parameters` or `initial`.
  std::string name;
  Source source = Source::none;
  /// What the study says about it, if anything.
  const Node* node = nullptr;
  /// A default is an axis of one value, and a sampled coordinate has its one range here.
  NumberAxis axis;
  std::size_t leader = 0;

  bool is_fixed() const { return source == Source::axis && axis.size() == 1; }
};

bool is_range(const Node& node) { return node.find("from") != nullptr || node.find("to") != nullptr; }

class PointsReader {
 public:
  PointsReader(Reading& reading, const SystemInfo& system)
      : reading_(reading), system_(system), first_variable_(system.parameters.size()) {
    for (const Parameter& parameter : system.parameters) add_coordinate(parameter.name, &parameter.fallback);
    for (std::size_t i = 0; i < system.variables.size(); ++i) {
      add_coordinate(system.variables[i], system.initial.empty() ? nullptr : &system.initial[i]);
    }
  }

  sweep::PointSet read() {
    const Node& study = reading_.study;
    // A typed-in system gives its parameters' values where it declares them.
    if (const Node* declared = study.require("system", "a study").find("parameters"))
      read_parameters(*declared);
    if (const Node* parameters = study.find("parameters")) read_parameters(*parameters);
    if (const Node* initial = study.find("initial")) read_initial(*initial);
    resolve_defaults();
    if (const Node* points = study.find("points")) read_listed_points(*points);
    require_start();
    const std::optional<sweep::Sample> sample = read_sample();
    check_size(sample ? sample->count : 1);
    sweep::PointSet points = build();
    if (sample) points.set_sample(*sample);
    return points;
  }

 private:
  void add_coordinate(const std::string& name, const double* fallback) {
    Coordinate& coordinate = coordinates_.emplace_back(Coordinate{.name = name});
    names_.push_back(name);
    if (fallback == nullptr) return;
    coordinate.source = Source::axis;
    coordinate.axis.ranges = {{.from = *fallback, .to = *fallback}};
  }

  std::string system_name() const { return "system " + cited(system_.name); }

  void read_coordinate(std::size_t index, const Node& node) {
    Coordinate& coordinate = coordinates_[index];
    const std::string owner = cited(coordinate.name);
    coordinate.node = &node;
    if (node.is_scalar() && index_of(names_, node.text) < names_.size()) {
      coordinate.source = Source::tie;
      coordinate.leader = index_of(names_, node.text);
    } else if (node.is_mapping() && node.find("count") == nullptr && node.find("step") == nullptr) {
      coordinate.source = Source::sample;
      coordinate.axis.ranges = {read_range(node, owner, reading_.notices)};
    } else {
      coordinate.source = Source::axis;
      coordinate.axis = read_number_axis(node, owner, reading_.notices);
    }
  }

  void read_mapping(const Node& mapping) {
    for (std::size_t i = 0; i < mapping.keys.size(); ++i) {
      read_coordinate(index_of(names_, mapping.keys[i].text), mapping.items[i]);
    }
  }

  void read_parameters(const Node& node) {
    // What is left when every entry is commented out.
    if (node.kind == Node::Kind::empty) return;
    node.expect_mapping("'parameters'");
    node.expect_keys(std::span(names_).first(first_variable_), "parameter", system_name());
    read_mapping(node);
  }

  /// The items of a state given as a list.
  std::span<const Node> state_values(const Node& node) const {
    const std::span<const Node> values = node.one_or_more("'initial'");
    if (values.size() != system_.variables.size()) {
      node.fail(fmt::format("{} initial value{} given, but {} needs {} ({})", values.size(),
                            values.size() == 1 ? " is" : "s are", system_name(), system_.variables.size(),
                            fmt::join(system_.variables, ", ")));
    }
    return values;
  }

  void read_initial(const Node& node) {
    if (node.is_mapping() && !(system_.variables.size() == 1 && is_range(node))) {
      node.expect_keys(system_.variables, "variable", system_name());
      return read_mapping(node);
    }
    const std::span<const Node> items = node.one_or_more("'initial'");
    if (std::all_of(items.begin(), items.end(), [](const Node& item) {
          return item.is_list() || (item.is_mapping() && !is_range(item));
        })) {
      return read_states(node);
    }
    std::size_t index = first_variable_;
    for (const Node& value : state_values(node)) read_coordinate(index++, value);
  }

  void read_states(const Node& list) {
    states_.coordinates.resize(system_.variables.size());
    std::iota(states_.coordinates.begin(), states_.coordinates.end(), first_variable_);
    for (const Node& state : list.items) {
      if (state.is_mapping()) state.expect_keys(system_.variables, "variable", system_name());
      for (std::size_t i = 0; i < system_.variables.size(); ++i) {
        const std::string& name = system_.variables[i];
        const Node& value = state.is_list() ? state_values(state)[i] : state.require(name, "a listed state");
        states_.rows.push_back(read_number(value, cited(name) + " in a list of states"));
      }
    }
    for (const std::size_t index : states_.coordinates) {
      coordinates_[index].source = Source::states;
      coordinates_[index].node = &list;
    }
  }

  /// Writes `parameters` and `initial` to the resolved study.
  void resolve_defaults() {
    Node parameters;
    Node initial;
    for (std::size_t index = 0; index < coordinates_.size(); ++index) {
      const Coordinate& coordinate = coordinates_[index];
      if (coordinate.source == Source::none || coordinate.source == Source::states) continue;
      (index < first_variable_ ? parameters : initial)
          .add(coordinate.name,
               coordinate.is_fixed() ? Node::of(coordinate.axis.ranges[0].from) : *coordinate.node);
    }
    if (parameters.is_mapping()) reading_.resolved.add("parameters", std::move(parameters));
    if (initial.is_mapping()) reading_.resolved.add("initial", std::move(initial));
    if (!states_.rows.empty()) reading_.resolved.add("initial", reading_.study.require("initial", "a study"));
  }

  void read_listed_points(const Node& node) {
    Words columns = names_;
    for (std::size_t i = first_variable_; i < columns.size(); ++i)
      columns[i] = sweep::initial_column_name(names_[i]);
    listed_ = read_point_list(node, columns, reading_);
    const std::size_t width = listed_.coordinates.size();
    for (std::size_t cell = 0; cell < listed_.rows.size(); ++cell) {
      if (!std::isnan(listed_.rows[cell])) continue;
      const std::size_t index = listed_.coordinates[cell % width];
      if (!coordinates_[index].is_fixed()) {
        node.one_or_more("'points'")[cell / width].fail(
            fmt::format("this point lacks '{}', which has no single value elsewhere", columns[index]));
      }
      listed_.rows[cell] = coordinates_[index].axis.ranges[0].from;
    }
    Words replaced;
    for (const std::size_t index : listed_.coordinates) {
      if (coordinates_[index].node != nullptr) replaced.push_back(columns[index]);
      coordinates_[index].source = Source::points;
      coordinates_[index].node = &node;
    }
    if (!replaced.empty()) {
      node.notice(reading_.notices, fmt::format("what 'points' gives for {} replaces the study's own values",
                                                fmt::join(replaced, ", ")));
    }
    drop_replaced_states();
  }

  void drop_replaced_states() {
    const auto is_replaced = [&](std::size_t index) { return coordinates_[index].source != Source::states; };
    Numbers rows;
    for (std::size_t cell = 0; cell < states_.rows.size(); ++cell) {
      if (!is_replaced(states_.coordinates[cell % states_.coordinates.size()]))
        rows.push_back(states_.rows[cell]);
    }
    states_.rows = std::move(rows);
    std::erase_if(states_.coordinates, is_replaced);
  }

  void require_start() const {
    for (const Coordinate& coordinate : coordinates_) {
      if (coordinate.source != Source::none) continue;
      const Node* initial = reading_.study.find("initial");
      (initial != nullptr ? *initial : reading_.study)
          .fail(fmt::format("{} has no default start, so 'initial' must give a value for '{}'", system_name(),
                            coordinate.name));
    }
  }

  std::optional<sweep::Sample> read_sample() {
    const Node* node = reading_.study.find("sample");
    sweep::Sample sample;
    for (std::size_t index = 0; index < coordinates_.size(); ++index) {
      const Coordinate& coordinate = coordinates_[index];
      if (coordinate.source != Source::sample) continue;
      const Range& range = coordinate.axis.ranges[0];
      if (node == nullptr) {
        coordinate.node->fail(fmt::format(
            "the range of '{}' needs a count or a step, or the study a 'sample'", coordinate.name));
      }
      if (range.from == range.to) coordinate.node->fail("a range to sample needs two different ends");
      sample.ranges.push_back({index, range.from, range.to, range.logarithmic});
    }
    if (node == nullptr) return std::nullopt;

    node->expect_keys(Words{"method", "count", "seed"}, "key", "'sample'");
    if (sample.ranges.empty()) {
      node->fail(
          "'sample' has nothing to draw; give a parameter or initial value as {from, to}, with no count");
    }
    const Node* method = node->find("method");
    const std::string name =
        method != nullptr ? read_choice(*method, "'method'", {"sobol", "random"}) : "sobol";
    sample.method = name == "sobol" ? sweep::SampleMethod::sobol : sweep::SampleMethod::random;
    sample.count =
        read_whole_number(node->require("count", "'sample'"), "the count of 'sample'", 1, limit::tasks);
    if (const Node* seed = node->find("seed")) sample.seed = read_seed(*seed);

    Node resolved;
    resolved.add("method", Node::of(name));
    resolved.add("count", Node::of(std::to_string(sample.count)));
    resolved.add("seed", Node::of(std::to_string(sample.seed)));
    reading_.resolved.add("sample", std::move(resolved));
    return sample;
  }

  /// Before any axis is generated.
  void check_size(std::uint64_t draws) const {
    auto points = static_cast<double>(draws);
    const Node* last = &reading_.study;
    for (const PointList* list : {&listed_, &states_}) {
      if (list->rows.empty()) continue;
      const std::size_t rows = list->rows.size() / list->coordinates.size();
      points *= static_cast<double>(rows);
    }
    for (const Coordinate& coordinate : coordinates_) {
      if (coordinate.source != Source::axis || coordinate.is_fixed()) continue;
      points *= static_cast<double>(coordinate.axis.size());
      last = coordinate.node;
    }
    check_task_count(points, *last);
  }

  /// The end of a chain of ties.
  std::size_t leader_of(std::size_t follower) const {
    std::size_t leader = follower;
    for (std::size_t hops = 0; coordinates_[leader].source == Source::tie; ++hops) {
      if (hops == coordinates_.size()) {
        coordinates_[follower].node->fail(
            fmt::format("the ties from '{}' run in a circle; give one of them a value", names_[follower]));
      }
      leader = coordinates_[leader].leader;
    }
    return leader;
  }

  void drop_repeats(PointList& list, std::string_view owner) {
    const std::size_t dropped = drop_repeated_rows(list.rows, list.coordinates.size());
    if (dropped > 0)
      notice_repeats(*coordinates_[list.coordinates[0]].node, dropped, owner, reading_.notices);
  }

  void add_axis(sweep::PointSet& points, PointList list, std::string_view owner) {
    if (list.rows.empty()) return;
    drop_repeats(list, owner);
    points.add_axis(std::move(list.coordinates), std::move(list.rows));
  }

  /// The order of the axes is the system's, so the order of the study's keys does not matter.
  sweep::PointSet build() {
    sweep::PointSet points(Numbers(coordinates_.size(), 0.0));
    add_axis(points, std::move(listed_), "'points'");
    for (std::size_t index = 0; index < coordinates_.size(); ++index) {
      const Coordinate& coordinate = coordinates_[index];
      if (coordinate.source == Source::axis) {
        PointList axis{{index}, coordinate.axis.values()};
        drop_repeats(axis, cited(names_[index]));
        points.add_grid_axis(index, std::move(axis.rows));
      }
      if (coordinate.source == Source::tie) points.tie(index, leader_of(index));
    }
    add_axis(points, std::move(states_), "'initial'");
    return points;
  }

  Reading& reading_;
  const SystemInfo& system_;
  std::size_t first_variable_;
  Words names_;
  std::vector<Coordinate> coordinates_;
  PointList states_;
  PointList listed_;
};

}  // namespace

sweep::PointSet read_points(Reading& reading, const SystemInfo& system) {
  return PointsReader(reading, system).read();
}

}  // namespace dynasweep::config
