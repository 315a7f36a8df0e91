#include "figures/map_paint.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "dynasweep/report/words.hpp"
#include "figures/style.hpp"

namespace dynasweep::report {
namespace {

/// Pink to purple, as viridis has the greens, blues and yellow of labels.
constexpr std::array<std::string_view, 5> colours_beside_labels{"#feebf2", "#f9a8d4", "#dd4fb0", "#8f1a9c",
                                                                "#3a0066"};

}  // namespace

double colour_number(std::string_view colour) {
  return std::stoi(std::string(colour.substr(1)), nullptr, 16);
}

Paint::Paint(const Scene& scene, const Column& metric, Figure& figure) : metric_(metric) {
  const Selection& selection = scene.selection;
  const Column* explanation = explanation_of(selection, metric);
  if (metric.spec.type == ColumnType::label) {
    classes_.emplace(selection, &metric);
  } else if (is_small_count(selection.group(), metric)) {
    classes_.emplace(selection, explanation, &metric);
  } else {
    is_by_class_ = false;
    if (explanation != nullptr) classes_.emplace(selection, explanation);
  }
  if (is_by_class_) {
    choose_classes(scene, figure);
  } else {
    choose_scale(scene, figure);
  }
  if (explanation != nullptr)
    figure.add_caption(fmt::format("Where there is no value, the colour shows {}.", explanation->spec.name));
}

double Paint::of(RowSpan rows) const {
  if (rows.size() == 1)
    return is_by_class_ ? static_cast<double>(classes_->of(rows.front())) : metric_.values[rows.front()];
  return is_by_class_ ? static_cast<double>(classes_->of(rows)) : median(values_of(metric_, rows));
}

double Paint::gap_colour(RowSpan rows) const {
  return std::isnan(of(rows)) ? colour_number(classes_->all()[classes_->of(rows)].colour) : missing;
}

void Paint::set_palette(std::span<const std::string_view> colours) {
  Words stops;
  for (const std::string_view colour : colours) stops.push_back(fmt::format("{} '{}'", stops.size(), colour));
  commands_.push_back(fmt::format("set palette defined ({})", joined(stops)));
  commands_.emplace_back("unset colorbox");
}

void Paint::add_legend(RowSpan rows, Figure& figure) const {
  const auto& classes = classes_->all();
  std::vector<bool> present(classes.size());
  for (const std::size_t row : rows) present[classes_->of(row)] = true;
  for (std::size_t index = 0; index < classes.size(); ++index) {
    if (present[index]) figure.add_legend(classes[index].name, swatch(classes[index].colour));
  }
}

void Paint::choose_classes(const Scene& scene, Figure& figure) {
  add_legend(scene.rows, figure);
  std::vector<std::string_view> colours;
  for (const MapClasses::Class& kind : classes_->all()) colours.push_back(kind.colour);
  // A palette needs two ends.
  if (colours.size() == 1) colours.push_back(pale_grey);
  set_palette(colours);
  commands_.push_back(fmt::format("set cbrange [0:{}]", colours.size() - 1));
}

void Paint::choose_scale(const Scene& scene, Figure& figure) {
  constexpr std::size_t many = 1000;
  Numbers values = values_of(metric_, scene.rows);
  const bool is_log = wants_log(scene.request, "metric", spans_decades(values));
  std::erase_if(values, [&](double value) { return std::isinf(value) || (is_log && value <= 0); });
  if (values.empty()) scene.refuse_empty(metric_.spec.name);
  Rows explained = explains_gaps() ? scene.rows : Rows{};
  std::erase_if(explained, [this](std::size_t row) { return !std::isnan(metric_.values[row]); });
  if (!explained.empty()) add_legend(explained, figure);
  if (values.size() + explained.size() < scene.rows.size()) figure.add_legend("no value", swatch(pale_grey));
  Range range = extent_of(values);
  if (!is_log && values.size() > many) {
    const Range bulk{quantile(values, 0.01), quantile(values, 0.99)};
    if (bulk.low < bulk.high && 2 * (bulk.high - bulk.low) < range.high - range.low) {
      range = bulk;
      figure.add_caption("The colours end at the 1st and 99th percentiles.");
    }
  }
  if (range.low == range.high) range = axis_around("", values).range;
  set_palette(explains_gaps() ? colours_beside_labels : value_colours());
  commands_.push_back(fmt::format("set cbrange [{}:{}]", range.low, range.high));
  if (is_log) commands_.insert(commands_.end(), {"set logscale cb", log_tics("cb", range, false)});
  figure.add_colour_bar(metric_.spec.name);
}

}  // namespace dynasweep::report
