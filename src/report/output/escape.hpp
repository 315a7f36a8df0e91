#pragma once

#include <string>
#include <string_view>

namespace dynasweep::report {

// Each keeps a user's text from being read as markup or code.

/// For content and for quoted attributes.
std::string escape_html(std::string_view text);
std::string escape_latex(std::string_view text);
std::string escape_markdown(std::string_view text);
/// On one line, and without the control characters that a terminal would obey.
std::string printable(std::string_view text);
/// With its quotes, and such that gnuplot expands no backquote, macro or escape in it.
std::string gnuplot_string(std::string_view text);

}  // namespace dynasweep::report
