#include <algorithm>
#include <list>

#include "dynasweep/core/text.hpp"
#include "syntax.hpp"

namespace dynasweep::equations {
namespace {

enum Binding { sum, product, sign, power, atom };

/// Part of a formula. Its pieces are a list, so that joining long formulas takes no longer than short ones.
struct Phrase {
  std::list<std::string> pieces;
  Binding binding = atom;

  /// Appends another phrase, in brackets if that binds less tightly than `needed`.
  void append(Phrase& other, Binding needed) {
    if (other.binding < needed) pieces.emplace_back("(");
    pieces.splice(pieces.end(), other.pieces);
    if (other.binding < needed) pieces.emplace_back(")");
  }
};

Phrase infix(Phrase& left, const char* symbol, Phrase& right, Binding binding) {
  Phrase phrase{.binding = binding};
  phrase.append(left, binding == power ? atom : binding);
  phrase.pieces.emplace_back(symbol);
  phrase.append(right, binding == sum ? product : power);
  return phrase;
}

Phrase combine(Op op, std::span<Phrase> operands) {
  if (op == Op::add) return infix(operands[0], " + ", operands[1], sum);
  if (op == Op::subtract) return infix(operands[0], " - ", operands[1], sum);
  if (op == Op::multiply) return infix(operands[0], "*", operands[1], product);
  if (op == Op::divide) return infix(operands[0], "/", operands[1], product);
  if (op == Op::power) return infix(operands[0], "^", operands[1], power);
  if (op == Op::negate) {
    Phrase phrase{{"-"}, sign};
    phrase.append(operands[0], power);
    return phrase;
  }
  const auto function = std::find_if(functions().begin(), functions().end(),
                                     [&](const Function& known) { return known.op == op; });
  Phrase phrase{{std::string(function->name)}};
  for (Phrase& operand : operands) {
    phrase.pieces.emplace_back(&operand == operands.data() ? "(" : ", ");
    phrase.append(operand, sum);
  }
  phrase.pieces.emplace_back(")");
  return phrase;
}

}  // namespace

const std::vector<Function>& functions() {
  static const std::vector<Function> all{{"sin", Op::sin},
                                         {"cos", Op::cos},
                                         {"tan", Op::tan},
                                         {"exp", Op::exp},
                                         {"log", Op::log},
                                         {"sqrt", Op::sqrt},
                                         {"abs", Op::abs},
                                         {"sign", Op::sign},
                                         {"min", Op::min},
                                         {"max", Op::max},
                                         {"sinh", Op::sinh},
                                         {"cosh", Op::cosh},
                                         {"tanh", Op::tanh},
                                         {"asin", Op::asin},
                                         {"acos", Op::acos},
                                         {"atan", Op::atan},
                                         {"atan2", Op::atan2},
                                         {"asinh", Op::asinh},
                                         {"acosh", Op::acosh},
                                         {"atanh", Op::atanh},
                                         {"log2", Op::log2},
                                         {"log10", Op::log10},
                                         {"cbrt", Op::cbrt},
                                         {"erf", Op::erf},
                                         {"heaviside", Op::heaviside},
                                         {"floor", Op::floor},
                                         {"pow", Op::power},
                                         {"ln", Op::log},
                                         {"sgn", Op::sign},
                                         {"arcsin", Op::asin},
                                         {"arccos", Op::acos},
                                         {"arctan", Op::atan}};
  return all;
}

std::string spell(const Postfix& tokens) {
  std::vector<Phrase> stack;
  for (const Token& token : tokens) {
    const std::size_t count = operand_count(token.op);
    Phrase phrase =
        count > 0 ? combine(token.op, std::span(stack).last(count))
                  : Phrase{{token.op == Op::number ? format_number(token.number) : std::string(token.name)}};
    stack.resize(stack.size() - count);
    stack.push_back(std::move(phrase));
  }
  std::string text;
  for (const std::string& piece : stack.back().pieces) text += piece;
  return text;
}

}  // namespace dynasweep::equations
