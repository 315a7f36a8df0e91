#include "selection/filter.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/report/job_group.hpp"

namespace dynasweep::report {
namespace {

using Operation = Filter::Operation;
using Step = Filter::Step;

constexpr std::string_view spaces = " \t\r\n";

/// A number, or a fraction such as 8/3.
std::optional<double> parse_value(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return parse_number(text);
  const auto above = parse_number(text.substr(0, slash));
  const auto below = parse_number(text.substr(slash + 1));
  return above && below && *below != 0 ? std::optional(*above / *below) : std::nullopt;
}

/// A list as cells hold it: "[32, 16]" becomes "[32 16]".
std::string tidy_list(std::string_view list) {
  std::string tidy;
  bool apart = false;
  for (const char letter : list) {
    if (letter == ',' || spaces.find(letter) != std::string_view::npos) {
      apart = true;
      continue;
    }
    if (apart && letter != ']' && tidy.back() != '[') tidy += ' ';
    apart = false;
    tidy += letter;
  }
  return tidy;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  std::vector<Step> parse() {
    if (at_end()) return {};
    alternatives(0);
    if (!at_end()) fail("expected 'and' or 'or'");
    return std::move(steps_);
  }

 private:
  struct Comparator {
    std::string_view sign;
    Operation operation;
    Operation mirrored;
  };
  static constexpr std::string_view word_ends = " \t\r\n()<>=!&|";
  static constexpr int deepest = 64;

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format(
        "--where: {} {}", cause,
        at_ < text_.size() ? fmt::format("at '{}'", text_.substr(at_, 40)) : std::string("at the end")));
  }

  bool at_end() {
    at_ = std::min(text_.find_first_not_of(spaces, at_), text_.size());
    return at_ == text_.size();
  }

  bool take(std::string_view sign) {
    if (at_end() || !text_.substr(at_).starts_with(sign)) return false;
    at_ += sign.size();
    return true;
  }

  std::string_view next_word() {
    return at_end() ? "" : text_.substr(at_, text_.find_first_of(word_ends, at_) - at_);
  }

  bool take_keyword(std::string_view lower, std::string_view upper, std::string_view sign) {
    const std::string_view word = next_word();
    return take(word == lower || word == upper ? word : sign);
  }

  std::string_view enclosed(char closer) {
    const std::size_t end = text_.find(closer, at_ + 1);
    if (end == std::string_view::npos) fail(fmt::format("no closing {}", closer));
    const std::string_view whole = text_.substr(at_, end + 1 - at_);
    at_ = end + 1;
    return whole;
  }

  std::string operand(std::string_view what) {
    const std::string_view word = next_word();
    if (word.empty()) fail(fmt::format("expected {}", what));
    if (word.front() == '[') return tidy_list(enclosed(']'));
    if (word.front() == '"' || word.front() == '\'') {
      const std::string_view quoted = enclosed(word.front());
      return std::string(quoted.substr(1, quoted.size() - 2));
    }
    at_ += word.size();
    return std::string(word);
  }

  void comparison() {
    static constexpr std::array<Comparator, 7> comparators{{{"==", Operation::equal, Operation::equal},
                                                            {"!=", Operation::unequal, Operation::unequal},
                                                            {"<=", Operation::at_most, Operation::at_least},
                                                            {">=", Operation::at_least, Operation::at_most},
                                                            {"<", Operation::less, Operation::greater},
                                                            {">", Operation::greater, Operation::less},
                                                            {"=", Operation::equal, Operation::equal}}};
    const std::string left = operand("a column");
    for (const Comparator& comparator : comparators) {
      if (!take(comparator.sign)) continue;
      const std::string right = operand("a value");
      steps_.push_back(parse_value(left) ? Step{comparator.mirrored, right, left}
                                         : Step{comparator.operation, left, right});
      return;
    }
    fail("expected one of == != < <= > >=");
  }

  void term(int depth) {
    if (depth > deepest) fail(fmt::format("nested more than {} deep", deepest));
    if (take_keyword("not", "NOT", "!")) {
      term(depth + 1);
      steps_.push_back({.operation = Operation::negate});
    } else if (take("(")) {
      alternatives(depth + 1);
      if (!take(")")) fail("expected ')'");
    } else {
      comparison();
    }
  }

  void conjunction(int depth) {
    term(depth);
    while (take_keyword("and", "AND", "&&")) {
      term(depth);
      steps_.push_back({.operation = Operation::both});
    }
  }

  void alternatives(int depth) {
    conjunction(depth);
    while (take_keyword("or", "OR", "||")) {
      conjunction(depth);
      steps_.push_back({.operation = Operation::either});
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::vector<Step> steps_;
};

Truth truth(bool holds) { return holds ? Truth::yes : Truth::no; }

Truth compare(Operation operation, double left, double right) {
  if (std::isnan(left) || std::isnan(right)) return Truth::unknown;
  switch (operation) {
    case Operation::equal:
      return truth(left == right);
    case Operation::unequal:
      return truth(left != right);
    case Operation::less:
      return truth(left < right);
    case Operation::at_most:
      return truth(left <= right);
    case Operation::greater:
      return truth(left > right);
    default:
      return truth(left >= right);
  }
}

bool is_equality(const Step& step) {
  return step.operation == Operation::equal || step.operation == Operation::unequal;
}

/// Null if the comparison suits the labels. They may be numbers, as in a setting that is `auto` or a count.
std::exception_ptr objection_to(const Step& step, const Words& labels) {
  const std::optional<double> number = parse_value(step.value);
  const bool has_numbers =
      std::ranges::any_of(labels, [](const auto& label) { return parse_number(label).has_value(); });
  if (!is_equality(step) && !(number && has_numbers)) {
    return std::make_exception_ptr(
        InputError(fmt::format("--where: '{}' holds labels, which only == and != compare", step.column)));
  }
  if (!(number && has_numbers) && !contains(labels, step.value)) {
    // There can be a message for every row, and comparing spellings is slow.
    const auto candidates = std::span(labels).first(std::min<std::size_t>(labels.size(), 1000));
    return std::make_exception_ptr(UnknownColumn(fmt::format(
        "--where: '{}' is never '{}'{}", step.column, step.value, suggestion(step.value, candidates))));
  }
  return nullptr;
}

/// The answer for each label.
std::vector<Truth> compare_labels(Step& step, const Words& labels) {
  if (!step.objection || *step.objection) {
    // A window without labels has no spelling to suggest.
    const std::exception_ptr objection = objection_to(step, labels);
    if (!step.objection || !objection || !labels.empty()) step.objection = objection;
  }
  const std::optional<double> number = parse_value(step.value);
  std::vector<Truth> answers;
  for (const std::string& label : labels) {
    const std::optional<double> own = parse_number(label);
    if (number && own) {
      answers.push_back(compare(step.operation, *own, *number));
    } else {
      answers.push_back(
          truth(is_equality(step) && (label == step.value) == (step.operation == Operation::equal)));
    }
  }
  return answers;
}

std::vector<Truth> compare_column(Step& step, const Filter::ColumnSource& source) {
  const Column& column = source(step.column);
  std::vector<Truth> answers(column.values.size());
  if (column.spec.type == ColumnType::label) {
    const std::vector<Truth> by_label = compare_labels(step, column.spec.labels);
    std::ranges::transform(column.values, answers.begin(), [&](double label) {
      return std::isnan(label) ? Truth::unknown : by_label[static_cast<std::size_t>(label)];
    });
  } else if (const std::optional<double> number = parse_value(step.value)) {
    std::ranges::transform(column.values, answers.begin(),
                           [&](double value) { return compare(step.operation, value, *number); });
  } else {
    const Column& other = source(step.value);
    if (other.spec.type == ColumnType::label) {
      throw InputError(fmt::format("--where: '{}' holds numbers and '{}' labels", step.column, step.value));
    }
    std::ranges::transform(column.values, other.values, answers.begin(),
                           [&](double left, double right) { return compare(step.operation, left, right); });
  }
  return answers;
}

}  // namespace

Filter::Filter(std::string_view text) : steps_(Parser(text).parse()) {}

Words Filter::words() const {
  Words words;
  for (const Step& step : steps_) {
    if (!step.column.empty()) words.insert(words.end(), {step.column, step.value});
  }
  return words;
}

bool Filter::tests_only(const std::function<const ColumnSpec*(const std::string& name)>& find) const {
  return std::ranges::all_of(steps_, [&](const Step& step) {
    if (step.operation == Operation::both || step.operation == Operation::either ||
        step.operation == Operation::negate)
      return true;
    const ColumnSpec* column = find(step.column);
    return column != nullptr &&
           (column->type == ColumnType::label || parse_value(step.value) || find(step.value) != nullptr);
  });
}

void Filter::require_known_labels() const {
  for (const Step& step : steps_) {
    if (step.objection && *step.objection) std::rethrow_exception(*step.objection);
  }
}

std::vector<Truth> Filter::evaluate(const ColumnSource& column) {
  std::vector<std::vector<Truth>> stack;
  for (Step& step : steps_) {
    if (step.operation == Operation::negate) {
      for (Truth& answer : stack.back()) {
        if (answer != Truth::unknown) answer = truth(answer == Truth::no);
      }
    } else if (step.operation == Operation::both || step.operation == Operation::either) {
      const std::vector<Truth> right = std::move(stack.back());
      stack.pop_back();
      const bool both = step.operation == Operation::both;
      std::ranges::transform(stack.back(), right, stack.back().begin(),
                             [both](Truth a, Truth b) { return both ? std::min(a, b) : std::max(a, b); });
    } else {
      stack.push_back(compare_column(step, column));
    }
  }
  return std::move(stack.back());
}

}  // namespace dynasweep::report
