#pragma once

#include <string>

#include "dynasweep/core/result_store.hpp"

namespace dynasweep {

struct HtmlReport {
  /// Self-contained: it loads nothing.
  std::string html;
  /// What it had to leave out.
  Words notices;
};

/// Without gnuplot the page has its tables and regime maps, but no other figure.
HtmlReport make_html_report(const ResultStore& store, const std::string& archive_name);

}  // namespace dynasweep
