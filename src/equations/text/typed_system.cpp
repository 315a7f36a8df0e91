#include "dynasweep/equations/typed_system.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numbers>

#include <fmt/format.h>

#include "dynasweep/core/text.hpp"
#include "dynasweep/equations/expression.hpp"
#include "limits.hpp"
#include "model.hpp"
#include "syntax.hpp"

namespace dynasweep {
namespace equations {
namespace {

std::size_t offset_of(const Token& token, const Formula& formula) {
  return static_cast<std::size_t>(token.name.data() - formula.text.data());
}

/// The names that formulas can use.
class Scope {
 public:
  explicit Scope(Graph& graph) : graph_(graph) { values_["pi"] = graph.number(std::numbers::pi); }

  void define(const std::string& name, NodeId value) { values_[name] = value; }

  NodeId build(const Formula& formula, const Postfix& tokens) {
    NodeIds stack;
    for (const Token& token : tokens) {
      const std::size_t count = operand_count(token.op);
      const NodeId id = token.op == Op::number ? graph_.number(token.number)
                        : token.op == Op::variable
                            ? look_up(token, formula)
                            : graph_.verbatim(token.op, stack[stack.size() - count], stack.back());
      stack.resize(stack.size() - count);
      stack.push_back(id);
    }
    return stack.back();
  }

  /// A name to suggest although it has no value yet.
  void announce(const std::string& name) { announced_.push_back(name); }

 private:
  NodeId look_up(const Token& token, const Formula& formula) const {
    const auto found = values_.find(token.name);
    if (found != values_.end()) return found->second;
    const std::string_view name = token.name.substr(0, limit::name_length);
    const bool is_function = std::any_of(functions().begin(), functions().end(),
                                         [&](const Function& function) { return function.name == name; });
    const std::string advice = is_function   ? fmt::format("; a function needs brackets, as in {}(x)", name)
                               : name == "e" ? "; write exp(x) for e^x"
                               : announced_.empty() ? ""
                                                    : suggestion(name, announced_);
    throw FormulaError(formula.name, offset_of(token, formula),
                       fmt::format("unknown name '{}'{}", name, advice));
  }

  Graph& graph_;
  std::map<std::string, NodeId, std::less<>> values_;
  Words announced_;
};

void check_count(std::size_t count, std::size_t most, const char* noun) {
  if (count > most)
    throw FormulaError("", std::nullopt, fmt::format("more than the limit of {} {}", most, noun));
}

void check_names(const SystemText& text, Scope& scope) {
  check_count(text.equations.size(), limit::variables, "variables");
  check_count(text.parameters.size(), limit::parameters, "parameters");
  std::map<std::string, const char*> roles{{"t", "the time"}, {"pi", "the constant"}};
  const auto claim = [&](const std::string& name, const char* role) {
    if (!is_name(name) || name.size() > limit::name_length) {
      throw FormulaError(
          name, std::nullopt,
          fmt::format("'{}' cannot name {}: use a letter and then letters, digits or '_', within the "
                      "limit of {} characters",
                      name.substr(0, limit::name_length), role, limit::name_length));
    }
    const auto [holder, is_new] = roles.try_emplace(name, role);
    if (!is_new) {
      throw FormulaError(name, std::nullopt,
                         fmt::format("'{}' cannot name {}: it is {}", name, role, holder->second));
    }
  };
  for (const Parameter& parameter : text.parameters) claim(parameter.name, "a parameter");
  for (const Formula& term : text.terms) claim(term.name, "a 'let' term");
  for (const Formula& equation : text.equations) claim(equation.name, "a variable");
  for (const auto& [name, role] : roles) scope.announce(name);
}

std::vector<Postfix> parse_all(const std::vector<Formula>& formulas, std::size_t& tokens) {
  std::vector<Postfix> parsed;
  for (const Formula& formula : formulas) {
    tokens += parsed.emplace_back(parse(formula)).size();
    check_count(tokens, limit::tokens, "numbers, names and operators in the equations");
  }
  return parsed;
}

/// Puts each term after those that it uses.
class TermOrder {
 public:
  TermOrder(const std::vector<Formula>& terms, const std::vector<Postfix>& parsed)
      : terms_(terms), parsed_(parsed), states_(terms.size(), State::unseen) {
    for (std::size_t i = 0; i < terms.size(); ++i) indices_[terms[i].name] = i;
    for (std::size_t i = 0; i < terms.size(); ++i) visit(i);
  }

  const std::vector<std::size_t>& order() const { return order_; }

 private:
  enum class State { unseen, open, done };
  struct Visit {
    std::size_t term;
    std::size_t next_token = 0;
  };

  // Chains of terms can be too long to recurse along.
  void visit(std::size_t start) {
    if (states_[start] == State::done) return;
    std::vector<Visit> path{{start}};
    while (!path.empty()) {
      const std::size_t term = path.back().term;
      states_[term] = State::open;
      if (path.back().next_token == parsed_[term].size()) {
        states_[term] = State::done;
        order_.push_back(term);
        path.pop_back();
        continue;
      }
      const Token& token = parsed_[term][path.back().next_token++];
      const auto used = indices_.find(token.name);
      if (used == indices_.end() || states_[used->second] == State::done) continue;
      if (states_[used->second] == State::open) refuse_cycle(path, used->second, token);
      path.push_back({used->second});
    }
  }

  [[noreturn]] void refuse_cycle(const std::vector<Visit>& path, std::size_t first,
                                 const Token& token) const {
    constexpr std::size_t longest_message = 200;
    std::string cycle;
    auto step =
        std::find_if(path.begin(), path.end(), [&](const Visit& visit) { return visit.term == first; });
    for (; step != path.end() && cycle.size() < longest_message; ++step)
      cycle += terms_[step->term].name + " -> ";
    if (step != path.end()) cycle += "... -> ";
    const Formula& last = terms_[path.back().term];
    throw FormulaError(last.name, offset_of(token, last),
                       "the 'let' terms form a cycle: " + cycle + terms_[first].name);
  }

  const std::vector<Formula>& terms_;
  const std::vector<Postfix>& parsed_;
  std::vector<State> states_;
  std::map<std::string_view, std::size_t> indices_;
  std::vector<std::size_t> order_;
};

Model read_model(SystemText text) {
  const auto by_name = [](const auto& a, const auto& b) { return a.name < b.name; };
  std::sort(text.parameters.begin(), text.parameters.end(), by_name);
  std::sort(text.terms.begin(), text.terms.end(), by_name);

  Model model{.info = {.name = text.name, .summary = "typed into the study", .parameters = text.parameters}};
  Scope scope(model.graph);
  check_names(text, scope);
  const NodeId time = model.graph.input(Op::time);
  scope.define("t", time);
  for (std::size_t i = 0; i < text.parameters.size(); ++i) {
    scope.define(text.parameters[i].name, model.graph.input(Op::parameter, i));
  }
  for (std::size_t i = 0; i < text.equations.size(); ++i) {
    scope.define(text.equations[i].name, model.graph.input(Op::variable, i));
    model.info.variables.push_back(text.equations[i].name);
  }

  std::size_t tokens = 0;
  const std::vector<Postfix> terms = parse_all(text.terms, tokens);
  const std::vector<Postfix> equations = parse_all(text.equations, tokens);
  const TermOrder sorted(text.terms, terms);
  std::string& lines = model.info.equations;
  for (const std::size_t i : sorted.order()) {
    const NodeId term = scope.build(text.terms[i], terms[i]);
    scope.define(text.terms[i].name, term);
    model.terms.push_back({text.terms[i].name, term});
    lines += fmt::format("{} = {}\n", text.terms[i].name, spell(terms[i]));
  }
  for (std::size_t i = 0; i < equations.size(); ++i) {
    model.slopes.push_back(scope.build(text.equations[i], equations[i]));
    lines += fmt::format("{}' = {}\n", text.equations[i].name, spell(equations[i]));
  }
  return model;
}

}  // namespace
}  // namespace equations

std::shared_ptr<const System> make_typed_system(SystemText text, Execution execution) {
  auto system = std::make_shared<const System>(equations::read_model(std::move(text)), execution);
  // Compiling shows whether the derivatives keep to the limit, which must be known before a run starts.
  system->flow();
  return system;
}

double evaluate_constant(std::string_view text) {
  using namespace equations;
  const Formula formula{.text = std::string(text)};
  Graph graph;
  const NodeId root = Scope(graph).build(formula, parse(formula));
  double value = 0;
  ScalarProgram(graph, {&root, 1}).evaluate({}, 0, {}, {&value, 1});
  return value;
}

}  // namespace dynasweep
