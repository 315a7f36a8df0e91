#pragma once

#include <string>

#include "dynasweep/report/job_group.hpp"

namespace dynasweep::report {

struct HtmlReport {
  /// Self-contained: it loads nothing.
  std::string html;
  /// What it had to leave out.
  Words notices;
};

/// Without gnuplot the page has its tables and live maps, but no other figure.
HtmlReport make_html_report(const ResultStore& store, const Presentations& presentations,
                            const std::string& archive_name);

}  // namespace dynasweep::report
