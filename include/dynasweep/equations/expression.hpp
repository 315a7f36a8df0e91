#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "dynasweep/core/error.hpp"

namespace dynasweep {

/// A fault in a formula or in its name. Whoever read the formula adds the file and the line.
class FormulaError : public InputError {
 public:
  FormulaError(std::string name, std::optional<std::size_t> offset, const std::string& cause)
      : InputError(cause), name_(std::move(name)), offset_(offset) {}

  /// The variable, term or parameter at fault; empty if it is the system as a whole.
  const std::string& name() const { return name_; }
  /// Into the formula's text, in bytes.
  const std::optional<std::size_t>& offset() const { return offset_; }

 private:
  std::string name_;
  std::optional<std::size_t> offset_;
};

/// The value of a formula without names, such as "8/3" or "2*pi". It may be infinite or NaN.
double evaluate_constant(std::string_view text);

}  // namespace dynasweep
