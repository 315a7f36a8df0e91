#include "escape.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace dynasweep {
namespace {

using Replacement = std::pair<char, std::string_view>;

/// Puts a backslash before each of `backslashed`, and applies the replacements.
std::string escape(std::string_view text, std::string_view backslashed,
                   std::initializer_list<Replacement> replacements) {
  std::string escaped;
  for (const char letter : text) {
    const auto* const found = std::ranges::find(replacements, letter, &Replacement::first);
    if (found != replacements.end()) {
      escaped += found->second;
      continue;
    }
    if (backslashed.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
  return line;
}

std::string escape_html(std::string_view text) {
  return escape(text, "", {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}});
}

std::string escape_latex(std::string_view text) {
  // After \\ or a rule, a bare [ or * would be read as an argument.
  return escape(printable(text), "#$%&_{}",
                {{'\\', "\\textbackslash{}"},
                 {'^', "\\textasciicircum{}"},
                 {'~', "\\textasciitilde{}"},
                 {'<', "\\textless{}"},
                 {'>', "\\textgreater{}"},
                 {'|', "\\textbar{}"},
                 {'"', "\\texttt{\\char34}"},
                 {'[', "{[}"},
                 {']', "{]}"},
                 {'*', "{*}"}});
}

std::string escape_markdown(std::string_view text) {
  return escape(printable(text), "\\`*_[]|~$", {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}});
}

std::string json_string(std::string_view text) {
  return '"' + escape(printable(text), "\\\"", {{'<', "\\u003c"}}) + '"';
}

std::string gnuplot_string(std::string_view text) {
  // Single quotes expand nothing, but gnuplot misreads some doubled ones. Double quotes take octal escapes.
  if (text.find('\'') == std::string_view::npos) return "'" + printable(text) + "'";
  return '"' +
         escape(printable(text), "",
                {{'"', "\\0042"}, {'\'', "\\0047"}, {'@', "\\0100"}, {'\\', "\\0134"}, {'`', "\\0140"}}) +
         '"';
}

}  // namespace dynasweep
