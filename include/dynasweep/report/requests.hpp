#pragma once

#include <string>

#include "dynasweep/core/value.hpp"

namespace dynasweep::report {

/// The options of `dynasweep table`; all may be empty.
struct TableRequest {
  std::string job;
  std::string where;
  Words by;
  std::string pivot;
  Words metrics;
  Words statistics;
  std::string view;
  std::string task;
  /// The score by which a comparison ranks its rows.
  std::string rank;
};

/// The options of `dynasweep plot`; all but `figure` may be empty.
struct PlotRequest {
  std::string figure;
  std::string job;
  std::string where;
  std::string task;
  std::string x;
  Words y;
  std::string z;
  Words metrics;
  Words by;
  /// Any of x, y and metric, or `none`. By default the values decide.
  Words log;
};

}  // namespace dynasweep::report
