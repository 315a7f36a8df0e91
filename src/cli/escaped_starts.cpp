#include "escaped_starts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include <fmt/format.h>

#include "dynasweep/core/text.hpp"

namespace dynasweep::cli {
namespace {

/// Nothing if no variant has a number for it.
std::optional<double> smallest_radius(const sweep::StudyJob& job) {
  std::optional<double> smallest;
  for (const Settings& variant : job.variants) {
    const double* radius =
        variant.has("escape_radius") ? std::get_if<double>(&variant.value("escape_radius")) : nullptr;
    if (radius != nullptr && (!smallest || *radius < *smallest)) smallest = *radius;
  }
  return smallest;
}

struct Outside {
  std::uint64_t points = 0;
  std::uint64_t looked_at = 0;
  /// Such as "x_0 = 30".
  std::string example;
};

/// A huge study is looked at in stretches that are spread evenly over it.
Outside starts_outside(const sweep::Plan& plan, double radius) {
  constexpr std::uint64_t stretch = 1024;
  constexpr std::uint64_t most_looked_at = 10'000'000;
  const sweep::PointSet& points = plan.study().points;
  const std::size_t variables = plan.study().subject.variables().size();
  const std::size_t parameters = points.width() - variables;
  const std::uint64_t stride = stretch * ((points.size() + most_looked_at - 1) / most_looked_at);
  Outside outside;
  Numbers coordinates;
  for (std::uint64_t first = 0; first < points.size(); first += stride) {
    const std::uint64_t count = std::min(stretch, points.size() - first);
    coordinates.resize(count * points.width());
    points.fill(first, coordinates);
    outside.looked_at += count;
    for (std::size_t point = 0; point < count; ++point) {
      const auto start = std::span(coordinates).subspan(point * points.width() + parameters, variables);
      const auto beyond = std::ranges::find_if(start, [&](double value) { return std::abs(value) > radius; });
      if (beyond == start.end() || ++outside.points > 1) continue;
      const auto variable = static_cast<std::size_t>(beyond - start.begin());
      outside.example = fmt::format("{} = {}", plan.point_columns()[parameters + variable].name, *beyond);
    }
  }
  return outside;
}

}  // namespace

Words escaped_start_notices(const sweep::Plan& plan) {
  if (!plan.study().subject.system) return {};
  const std::uint64_t points = plan.study().points.size();
  std::map<double, Outside> by_radius;
  Words notices;
  for (const sweep::StudyJob& job : plan.study().jobs) {
    const std::optional<double> radius = smallest_radius(job);
    if (!radius) continue;
    if (!by_radius.contains(*radius)) by_radius[*radius] = starts_outside(plan, *radius);
    const Outside& outside = by_radius[*radius];
    if (outside.points == 0) continue;
    notices.push_back(fmt::format(
        "job '{}': at {}{} of {} the start is outside the escape_radius of {}, as with {}; such an orbit "
        "escapes at once",
        job.name, outside.looked_at < points ? "no fewer than " : "", outside.points,
        counted(points, "point"), *radius, outside.example));
  }
  return notices;
}

}  // namespace dynasweep::cli
