#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dynasweep/core/frame.hpp"

namespace dynasweep::report {

/// A comparison with a missing cell is `unknown`, and so is its negation, as in SQL.
enum class Truth : std::uint8_t { no, unknown, yes };

/// The condition of `--where`: comparisons joined by `and`, `or`, `not` and brackets.
class Filter {
 public:
  using ColumnSource = std::function<const Column&(const std::string& name)>;

  /// Throws an InputError that points at the fault. Blank text makes an empty filter.
  explicit Filter(std::string_view text);

  bool empty() const { return steps_.empty(); }
  /// Every word that may name a column, so that they can be read together.
  Words words() const;
  /// Whether `find` knows every column that the condition tests. It gives null for any other name.
  bool tests_only(const std::function<const ColumnSpec*(const std::string& name)>& find) const;
  /// One answer for each row. The filter must not be empty. The rows may come in several calls.
  std::vector<Truth> evaluate(const ColumnSource& column);
  /// Throws an InputError if a comparison suited the labels of none of those calls.
  void require_known_labels() const;

  enum class Operation { equal, unequal, less, at_most, greater, at_least, both, either, negate };
  struct Step {
    Operation operation = Operation::equal;
    std::string column;
    std::string value;
    /// Why it does not suit its column's labels. It is null once it has suited some.
    std::optional<std::exception_ptr> objection;
  };

 private:
  /// In postfix order.
  std::vector<Step> steps_;
};

}  // namespace dynasweep::report
