#pragma once

#include <string_view>
#include <vector>

#include "dynasweep/report/presentation.hpp"
#include "dynasweep/sweep/catalogue.hpp"

namespace dynasweep::report {

/// How each kind of job that the running program has is shown.
class Presentations {
 public:
  explicit Presentations(const Catalogue& catalogue);

  /// In the catalogue's order.
  const std::vector<Presentation>& all() const { return all_; }
  /// The defaults, for a kind that the program does not have.
  const Presentation& of(std::string_view kind) const;

 private:
  std::vector<Presentation> all_;
  Presentation defaults_;
};

}  // namespace dynasweep::report
