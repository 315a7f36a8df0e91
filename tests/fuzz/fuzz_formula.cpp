// The input's lines are the formulas for x, y and the term u. Both ways of running them must agree.

#include <array>
#include <cmath>
#include <cstdlib>
#include <sstream>

#include "dynasweep/equations/expression.hpp"
#include "dynasweep/equations/typed_system.hpp"

namespace {

using namespace dynasweep;
using Slopes = std::array<Pack, 6>;

Slopes evaluate(const System& system, std::size_t tangents) {
  const std::vector<Pack> constants = system.as_written().shared_constants(Numbers{0.3});
  const Slopes values{broadcast(0.7), broadcast(-1.2), broadcast(1),
                      broadcast(2),   broadcast(3),    broadcast(4)};
  const Pack one = broadcast(1);
  Slopes slopes{};
  system.as_written().field().evaluate({1, tangents, values.data(), constants.data(), 0, &one, &one},
                                       slopes.data());
  return slopes;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::istringstream lines(std::string(data, size));
  SystemText text{.parameters = {{"a"}}, .terms = {{"u", "x*y"}}, .equations = {{"x", "y"}, {"y", "u"}}};
  for (Formula* formula : {&text.equations[0], &text.equations[1], &text.terms[0]})
    std::getline(lines, formula->text);
  try {
    const auto fastest = make_typed_system(text, Execution::fastest);
    const auto interpreted = make_typed_system(text, Execution::interpreted);
    for (std::size_t tangents = 0; tangents <= 2; ++tangents) {
      const Slopes a = evaluate(*fastest, tangents);
      const Slopes b = evaluate(*interpreted, tangents);
      for (std::size_t i = 0; i < a.size(); ++i) {
        if (a[i][0] != b[i][0] && !(std::isnan(a[i][0]) && std::isnan(b[i][0]))) std::abort();
      }
    }
  } catch (const FormulaError&) {
    // A refusal is a right answer.
  }
  return 0;
}
