#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "dynasweep/report/scene.hpp"
#include "figures/map_classes.hpp"

namespace dynasweep::report {

/// Turns a map's metric into places in gnuplot's palette, and adds the legend or the colour bar.
class Paint {
 public:
  Paint(const Scene& scene, const Column& metric, Figure& figure);

  /// Whether the palette holds classes, and not a scale of numbers.
  bool is_by_class() const { return is_by_class_; }
  /// Whether tasks that have no place on the scale are drawn in the colour of their class.
  bool explains_gaps() const { return !is_by_class_ && classes_.has_value(); }
  const Words& commands() const { return commands_; }

  /// The commonest class, or the median.
  double of(RowSpan rows) const;
  /// Where it explains gaps: the colour as the number 0xrrggbb, or `missing` if a task has a value.
  double gap_colour(RowSpan rows) const;

 private:
  void set_palette(std::span<const std::string_view> colours);
  /// Names the classes of these rows.
  void add_legend(RowSpan rows, Figure& figure) const;
  void choose_classes(const Scene& scene, Figure& figure);
  void choose_scale(const Scene& scene, Figure& figure);

  const Column& metric_;
  bool is_by_class_ = true;
  std::optional<MapClasses> classes_;
  Words commands_;
};

/// "#rrggbb" as a number.
double colour_number(std::string_view colour);

}  // namespace dynasweep::report
