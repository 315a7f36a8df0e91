#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dynasweep/equations/system.hpp"

namespace dynasweep {

struct Formula {
  std::string name;
  std::string text;
};

/// A system as its user types it.
struct SystemText {
  std::string name;
  std::vector<Parameter> parameters;
  /// Named subexpressions, in any order.
  std::vector<Formula> terms;
  /// The time derivative of each variable, in the order of the state.
  std::vector<Formula> equations;
};

/// Throws a FormulaError. The system lists its parameters alphabetically and its equations in one spelling,
/// so that neither the order of parameters and terms nor spacing changes a task's id.
std::shared_ptr<const System> make_typed_system(SystemText text, Execution execution = Execution::fastest);

}  // namespace dynasweep
