#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "dynasweep/equations/typed_system.hpp"
#include "graph/operation.hpp"

namespace dynasweep::equations {

/// A number, a name (as `Op::variable`, whatever it turns out to be) or an operation on the values before it.
struct Token {
  Op op = Op::number;
  double number = 0;
  /// Looks into the formula's text.
  std::string_view name;
};

/// Operands first, so that nothing which walks a long formula needs to recurse.
using Postfix = std::vector<Token>;

/// Throws a FormulaError. The result looks into the formula, which must outlive it.
Postfix parse(const Formula& formula);
bool is_name(std::string_view text);

struct Function {
  std::string_view name;
  Op op;
};
/// An operation's first entry is its canonical name.
const std::vector<Function>& functions();

/// One spelling for all ways to type a formula, with only the brackets that it needs.
std::string spell(const Postfix& tokens);

}  // namespace dynasweep::equations
