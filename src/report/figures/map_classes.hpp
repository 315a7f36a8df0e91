#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "dynasweep/report/selection.hpp"

namespace dynasweep::report {

/// The score, if it says why a task has no value in this column; otherwise null.
const Column* explanation_of(const Selection& selection, const Column& column);
/// Whether its job wants a colour for each small value.
bool is_small_count(const JobGroup& group, const Column& column);

/// What a map tells apart by colour: the small counts, then the labels, then each status with which a task of
/// the selection has neither.
class MapClasses {
 public:
  struct Class {
    std::string name;
    std::string_view colour;
  };

  /// The columns must outlive the classes. `labels` may be null if there are `counts`.
  MapClasses(const Selection& selection, const Column* labels, const Column* counts = nullptr);

  const std::vector<Class>& all() const { return classes_; }
  std::size_t of(std::size_t row) const;
  /// The commonest.
  std::size_t of(RowSpan rows) const;

 private:
  bool has_count(std::size_t row) const { return counts_ != nullptr && counts_->values[row] >= 0; }
  bool has_label(std::size_t row) const;

  const Selection& selection_;
  const Column* labels_;
  const Column* counts_;
  std::vector<Class> classes_;
  std::size_t first_label_ = 0;
  std::vector<std::size_t> by_status_;
};

}  // namespace dynasweep::report
