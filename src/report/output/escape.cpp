#include "output/escape.hpp"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <utility>

namespace dynasweep::report {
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
  std::string latex = escape(printable(text), "#$%&_{}",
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
  // pdflatex knows accented letters but not Greek ones, which name many a measured column.
  static const std::map<std::string, std::string> greek{
      {"α", "alpha"},  {"β", "beta"},  {"γ", "gamma"}, {"δ", "delta"},  {"ε", "varepsilon"}, {"ζ", "zeta"},
      {"η", "eta"},    {"θ", "theta"}, {"κ", "kappa"}, {"λ", "lambda"}, {"μ", "mu"},         {"ν", "nu"},
      {"ξ", "xi"},     {"π", "pi"},    {"ρ", "rho"},   {"σ", "sigma"},  {"τ", "tau"},        {"φ", "varphi"},
      {"χ", "chi"},    {"ψ", "psi"},   {"ω", "omega"}, {"Γ", "Gamma"},  {"Δ", "Delta"},      {"Θ", "Theta"},
      {"Λ", "Lambda"}, {"Σ", "Sigma"}, {"Φ", "Phi"},   {"Ψ", "Psi"},    {"Ω", "Omega"}};
  for (std::size_t at = 0; at < latex.size(); ++at) {
    const auto letter = greek.find(latex.substr(at, 2));
    if (letter != greek.end()) latex.replace(at, 2, "$\\" + letter->second + "$");
  }
  return latex;
}

std::string escape_markdown(std::string_view text) {
  return escape(printable(text), "\\`*_[]|~$", {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}});
}

std::string gnuplot_string(std::string_view text) {
  // Single quotes expand nothing, but gnuplot misreads some doubled ones. Double quotes take octal escapes.
  if (text.find('\'') == std::string_view::npos) return "'" + printable(text) + "'";
  return '"' +
         escape(printable(text), "",
                {{'"', "\\0042"}, {'\'', "\\0047"}, {'@', "\\0100"}, {'\\', "\\0134"}, {'`', "\\0140"}}) +
         '"';
}

}  // namespace dynasweep::report
