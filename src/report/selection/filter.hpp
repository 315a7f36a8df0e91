#pragma once

#include <cstdint>
#include <functional>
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
  /// One answer for each row. The filter must not be empty.
  std::vector<Truth> evaluate(const ColumnSource& column) const;

  enum class Operation { equal, unequal, less, at_most, greater, at_least, both, either, negate };
  struct Step {
    Operation operation = Operation::equal;
    std::string column;
    std::string value;
  };

 private:
  /// In postfix order.
  std::vector<Step> steps_;
};

}  // namespace dynasweep::report
